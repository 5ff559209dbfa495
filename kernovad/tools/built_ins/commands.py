"""`shell-exec` and `code-eval`."""

import re
from typing import Annotated, Any, cast

import msgspec
from msgspec import Meta

from kernova_client.errors import OutcomeUnknown
from kernovad.config import Settings
from kernovad.engine import Context, Effect, Engine, Run, RunOptions, Step, StepCall, start
from kernovad.kinds import preview
from kernovad.kinds.command import COMMAND, LANE, CommandInput
from kernovad.store import Tx
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Sandbox
from kernovad.tools.source import Call, Commit

# As at Python's own prompt, the value of a last expression is printed.
_EVALUATE = """
import ast, sys
tree, scope = ast.parse(sys.stdin.read(), "<code>"), {"__name__": "__main__"}
last = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
exec(compile(tree, "<code>", "exec"), scope)
if last:
    exec(compile(ast.Interactive(last), "<code>", "single"), scope)
"""


# A `&` that is no part of `&&`, `|&`, `2>&1` or `&>`.
_AMPERSAND = r"(?<![&|<>\\])&(?![&>])"
_MAX_BACKGROUND_COMMANDS = 8
_RUN = Step("command.run", CommandInput, dict[str, Any])


class ShellExec(Arguments):
    command: str
    timeout_ms: Annotated[int, Meta(ge=0)] = 0
    background: bool = False


class CodeEval(Arguments):
    """Run Python code in the workspace, and get what it prints."""

    code: str


class CommandTools:
    def __init__(self, sandbox: Sandbox, settings: Settings) -> None:
        self._sandbox = sandbox
        self._settings = settings.built_in_tools
        self._result_chars = settings.limits.tool_result_chars

    def bind(self, engine: Engine) -> None:
        engine.bind_program(COMMAND, _run_in_background)
        engine.bind(_RUN, self._run)
        engine.set_capacity(LANE, _MAX_BACKGROUND_COMMANDS)

    def built_ins(self) -> list[BuiltIn[Any]]:
        settings, needs_approval = self._settings, not self._settings.allow_shell
        description = (
            f"Run a shell command in the workspace, for at most {settings.shell_timeout_ms} ms. With `background`, "
            f"it may take {settings.background_timeout_ms} ms, and you are given its result when it ends."
        )
        described = msgspec.defstruct("ShellExec", [], bases=(ShellExec,), namespace={"__doc__": description})
        return [
            BuiltIn(
                "shell-exec",
                cast(Any, described),
                self._shell,
                idempotent=False,
                requires_approval=needs_approval,
            ),
            BuiltIn("code-eval", CodeEval, self._code, idempotent=False, requires_approval=needs_approval),
        ]

    async def _shell(self, call: Call, arguments: ShellExec) -> dict[str, Any] | Commit:
        command = arguments.command
        if arguments.background or re.search(rf"{_AMPERSAND}\s*\Z", command):
            return Commit(lambda tx: _start(tx, call.run, CommandInput(command, arguments.timeout_ms)))
        await call.begin(repeatable=False)
        ended = await self._sandbox.run(
            call.run.owner, ["sh", "-c", command], timeout_ms=arguments.timeout_ms
        )
        if not re.search(rf"{_AMPERSAND}\s", command):
            return ended.report(self._max_chars(call))
        note = "Whatever `&` had left running was stopped. To keep it going, use `background`."
        max_chars = self._max_chars(call)
        return ended.report(max_chars and max_chars - 2 * len(note)) | {"note": note}

    async def _code(self, call: Call, arguments: CodeEval) -> dict[str, Any]:
        await call.begin(repeatable=False)
        ended = await self._sandbox.run(call.run.owner, ["python3", "-u", "-c", _EVALUATE], arguments.code)
        return ended.report(self._max_chars(call))

    def _max_chars(self, call: Call) -> int | None:
        return None if call.use.whole else self._result_chars

    async def _run(self, call: StepCall, input: CommandInput) -> Effect[dict[str, Any]]:
        if call.begun(object) is not None:
            raise OutcomeUnknown(
                "The daemon stopped while it ran, and it was not started again. It may be half done."
            )
        await call.begin({})
        # The shell stays until what `&` has started has ended too, since all of it goes with the shell.
        script = 'eval "$1"; status=$?; if [ -n "$!" ]; then wait $!; status=$?; wait; fi; exit $status'
        ended = await self._sandbox.run(
            call.run.owner,
            ["sh", "-c", script, "sh", input.command],
            timeout_ms=input.timeout_ms,
            background=True,
        )
        return lambda _tx: ended.report(self._result_chars)


def _start(tx: Tx, run: Run, input: CommandInput) -> dict[str, Any]:
    options = RunOptions(
        name=preview(input.command, 60), app=run.app, parent=run, follows=run, background=True
    )
    return {
        "runId": start(tx, COMMAND, input, options),
        "note": "It goes on in the background. Do not wait for it.",
    }


async def _run_in_background(ctx: Context, input: CommandInput) -> dict[str, Any]:
    return await ctx.step("run", _RUN, input)
