"""`daemon.check`: trying each thing that the daemon depends on, with the daemon's own keys and rights."""

import asyncio
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import apsw

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import DEFAULT, Failure
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import OfferedTool
from kernova_client.protocol.operations import Check
from kernovad.config import Settings
from kernovad.engine import Context, Effect, Engine, RunOptions, Step, StepCall, start
from kernovad.kinds import BUILT_IN_APP, Program
from kernovad.memory.embedders.base import EmbedderDown
from kernovad.memory.embedders.choice import choose_embedders
from kernovad.memory.embedders.local import LocalEmbedder
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.replication.checks import check_replica
from kernovad.store import Store, load
from kernovad.store.integrity import quick_check
from kernovad.tools.sandbox import Sandbox, Workspace

# A run like any other, so that the call is held to the budgets and is charged.
_MODEL_CHECK = Program("model.check", str, str)
_GREET = Step("model.greet", str, ModelReply)
_FOLLOW_UP = Step("model.follow_up", ModelReply, ModelReply)
_QUESTION = Message("user", "Look up the word of the day with your tool, and reply with that word alone.")
_TOOL = OfferedTool("word_of_the_day", "Look up the word of the day.", {"type": "object", "properties": {}})
_TIMEOUT_MS = 60_000
_LOW_DISK_BYTES = 200 * 2**20
_RESTORE = "Stop the daemon, and run `kernovad restore --replace` with your latest backup."
_SANDBOXED = ("shell-exec", "code-eval")


def check_database(path: Path) -> Check:
    """Blocks."""
    try:
        verdict = quick_check(path)
    except KernovaError as error:
        return Check("database", "failed", f"{path} cannot be used.", error.message)
    except (apsw.CantOpenError, apsw.ReadOnlyError, apsw.BusyError) as error:
        return Check(
            "database", "failed", f"{path}: {error}.", "Check who owns the file, and who has it open."
        )
    except apsw.Error as error:
        verdict = str(error)
    if verdict != "ok":
        return Check("database", "failed", f"{path} is damaged: {' '.join(verdict.split())}.", _RESTORE)
    free = shutil.disk_usage(path.parent).free
    detail = f"{path} is sound, and its disk has {free / 1e9:.1f} GB free."
    if free < _LOW_DISK_BYTES:
        return Check("database", "warning", detail, "Free some disk space.")
    return Check("database", "ok", detail)


class Checks:
    def __init__(
        self, store: Store, engine: Engine, models: Models, settings: Settings, environ: Mapping[str, str]
    ) -> None:
        self._store = store
        self._engine = engine
        self._models = models
        self._settings = settings
        self._environ = environ
        engine.bind_program(_MODEL_CHECK, _check_model)
        engine.bind(_GREET, self._greet)
        engine.bind(_FOLLOW_UP, self._follow_up)

    async def run(self) -> list[Check]:
        checks = [self._database(), self._model(), self._embedder(), self._sandbox()]
        if self._store.replica:
            folder, settings = self._store.path.parent, self._settings.replication
            checks.append(check_replica(folder, settings, self._environ, is_running=True))
        return list(await asyncio.gather(*checks))

    async def _database(self) -> Check:
        for problem in self._store.problems():
            return Check("database", "failed", problem.message, problem.remedy)
        return await asyncio.to_thread(check_database, self._store.path)

    async def _model(self) -> Check:
        try:
            model = self._models.choose()
            if self._models.needs_download(model):
                remedy = (
                    "Ask once to download it, or choose another: `kernovad config --set models.default=…`."
                )
                return Check("model", "warning", f"{model} has not been downloaded.", remedy)
            options = RunOptions(name=model, app=BUILT_IN_APP, timeout_ms=_TIMEOUT_MS)
            run = await self._engine.wait(
                await self._store.write(lambda tx: start(tx, _MODEL_CHECK, model, options))
            )
        except KernovaError as error:
            return Check("model", "failed", "No model can be used.", error.message)
        failure = load(run.error, Failure)
        if failure is None:
            took_ms = (run.ended_at or 0) - run.created_at
            return Check("model", "ok", f"{model} answered in {took_ms} ms: {load(run.output or '', str)}.")
        cause = (
            f"It gave no answer in {_TIMEOUT_MS // 1000} s." if run.failed_step is None else failure.message
        )
        remedy = "Check the provider's key and address, or choose another: `kernovad config --set models.default=…`."
        return Check("model", "failed", f"{model}: {cause}", remedy)

    async def _greet(self, call: StepCall, model: str) -> Effect[ModelReply]:
        return await self._stream(call, model, [_QUESTION])

    async def _follow_up(self, call: StepCall, reply: ModelReply) -> Effect[ModelReply]:
        """The second turn sends the first back, with its reasoning, which is where providers are strictest."""
        results = [Message("tool", "lantern", tool_call_id=each.id) for each in reply.message.tool_calls]
        messages = [_QUESTION, reply.message, *(results or [Message("user", "Say OK.")])]
        return await self._stream(call, call.run.name, messages)

    async def _stream(self, call: StepCall, model: str, messages: list[Message]) -> Effect[ModelReply]:
        request = ModelRequest(
            model=model, messages=messages, tools=[_TOOL], allow_partial=True, fallbacks=[], max_retries=0
        )
        return await self._models.complete(call, request, lambda _text: None)

    async def _embedder(self) -> Check:
        embedder = next(
            iter(
                choose_embedders(self._settings, self._environ, lambda _notice: None, self._models.embeddings)
            ),
            None,
        )
        if embedder is None:
            return Check("embedder", "ok", "It is off, so text search serves alone.")
        if isinstance(embedder, LocalEmbedder) and not embedder.is_downloaded():
            remedy = embedder.why_unavailable() or "It is downloaded when the first memory is stored."
            return Check("embedder", "warning", f"{embedder.name} has not been downloaded.", remedy)
        try:
            async with asyncio.timeout(_TIMEOUT_MS / 1000):
                (vector,) = await embedder.embed(["A test."], query=True)
        except (EmbedderDown, TimeoutError) as error:
            remedy = "Fix that, or choose another with `kernovad config --set memory.embedder=local`."
            return Check(
                "embedder", "failed", f"{embedder.name}: {str(error) or 'It gave no answer.'}", remedy
            )
        finally:
            await embedder.close()
        return Check("embedder", "ok", f"{embedder.name} gives {len(vector) // 4} dimensions.")

    async def _sandbox(self) -> Check:
        settings = self._settings.built_in_tools
        if settings.sandbox == "none":
            remedy = "Install bubblewrap, then run `kernovad config --unset built_in_tools.sandbox`."
            return Check(
                "sandbox", "warning", "It is off, so commands can do all that the daemon can.", remedy
            )
        with tempfile.TemporaryDirectory() as scratch:
            sandbox = Sandbox(settings, Workspace(Path(scratch)), self._store.path.parent, self._environ)
            try:
                ended = await sandbox.run(DEFAULT, ["true"])
                fault = (
                    f"A command exited with {ended.exit_code}: {ended.stderr}" if ended.exit_code else None
                )
            except KernovaError as error:
                fault = error.message
        if fault is None:
            return Check("sandbox", "ok", "A command ran inside bubblewrap.")
        remedy = (
            "Install the package `bubblewrap`. If it is there, allow user namespaces: see the sysctls "
            "user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns. "
            "A container must allow them too, and leave /proc unmasked."
        )
        return Check(
            "sandbox", "failed" if any(map(settings.is_on, _SANDBOXED)) else "warning", fault, remedy
        )


async def _check_model(ctx: Context, model: str) -> str:
    reply = await ctx.step("greet", _GREET, model)
    await ctx.step("follow-up", _FOLLOW_UP, reply)
    tool_use = (
        "with a tool call"
        if reply.message.tool_calls
        else "though it did not call the tool that it was offered"
    )
    return f"two streamed turns, {tool_use}"
