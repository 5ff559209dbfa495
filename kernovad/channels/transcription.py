"""Speech to text, as steps of a message's run: recorded, charged to its owner, and subject to budgets."""

import contextlib

import msgspec
from msgspec import Struct

from kernova_client.errors import KernovaError, ModelError, OutcomeUnknown
from kernova_client.protocol.agents import Agent
from kernova_client.protocol.channels import ChannelUnavailable
from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.requests import ChannelRequestOptions
from kernova_client.protocol.runs import Usage
from kernovad import attachments, clock
from kernovad.agents.catalog import AGENTS, built_in_assistant
from kernovad.agents.router import named_agent
from kernovad.budgets import Budgets
from kernovad.channels import catalog, programs
from kernovad.channels.programs import Received
from kernovad.engine import Effect, Engine, Retry, StepCall, backoff_ms, runs, steps
from kernovad.models import Models, model_info
from kernovad.models.pricing import Pricing
from kernovad.models.request import BYTES_PER_TOKEN, Completion, ModelRequest, Tokens
from kernovad.store import Reader, Tx, load

_SPEECH_MODELS = {"openai": "whisper-1", "groq": "whisper-large-v3-turbo"}
_PUBLIC_URLS = {"openai": "https://api.openai.com/v1", "groq": "https://api.groq.com/openai/v1"}
_ENDINGS = {each: each for each in ("flac", "m4a", "mp3", "ogg", "wav", "webm")} | {
    "mp4": "m4a",
    "mpeg": "mp3",
    "opus": "ogg",
    "vnd.wave": "wav",
}
_MAX_ATTEMPTS = 3
_MAX_BACKOFF_MS = 10_000
# For a server that reports no usage: a voice note's usual bit rate, and OpenAI's tokens for a second of sound.
_BYTES_PER_SECOND, _TOKENS_PER_SECOND = 2000, 10
_RECENT_RUNS = 200
# An earlier run that is cancelled, or is cut off by a crash just after its step, wakes nobody.
_RECHECK_MS = 5000


class _Usage(Struct):
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int = 0


class _Transcript(Struct):
    text: str
    duration: float | None = None
    usage: _Usage | None = None


class Transcriber:
    _engine: Engine

    def __init__(
        self, db: Reader, models: Models, pricing: Pricing, budgets: Budgets, model: str | None
    ) -> None:
        self._db = db
        self._models = models
        self._pricing = pricing
        self._budgets = budgets
        self._chosen_model = model

    def bind(self, engine: Engine) -> None:
        self._engine = engine
        engine.bind(programs.WAIT_FOR_EARLIER, self._wait_for_earlier)
        engine.bind(programs.TRANSCRIBE, self._transcribe)

    def speech_in(self, db: Reader, app: str, received: Received) -> list[int]:
        """The positions of the files to transcribe. Any other is left to the agent's model."""
        files = received.message.attachments if received.addressed else []
        found = [place for place, file in enumerate(files) if (file.media_type or "").startswith("audio/")]
        return found if found and self._model(db, app, received) else []

    def _model(self, db: Reader, app: str, received: Received) -> str | None:
        chosen = self._chosen_model or self._text_provider(db, app, received) or ""
        provider, _, name = chosen.partition("/")
        name = name or _SPEECH_MODELS.get(provider, "")
        return f"{provider}/{name}" if name else None

    def _text_provider(self, db: Reader, app: str, received: Received) -> str | None:
        """The provider that gets the text whichever agent answers. By default, speech goes to no other."""
        model = received.request.model if received.request else None
        with contextlib.suppress(KernovaError):
            providers = {
                (self._models.choose(model, agent.model, app=agent.app).partition("/")[0], agent.app)
                for agent in _possible_agents(db, app, received)
            }
            names = {name for name, _ in providers}
            # An app's own provider may have a public one's name.
            if len(names) == 1 and not any(self._models.directory.defined(*each) for each in providers):
                return names.pop()
        return None

    async def _wait_for_earlier(self, call: StepCall, earlier: str) -> Effect[str]:
        while _is_held_up(self._db, earlier):
            await call.until(_topic(earlier), clock.now() + _RECHECK_MS)
        return lambda _tx: earlier

    async def _transcribe(self, call: StepCall, file: Attachment) -> Effect[str]:
        if (model := self._model(self._db, call.run.app, load(call.run.input, Received))) is None:
            raise ModelError("No model transcribes speech. Set `transcription_model`.")
        self._budgets.check(call, free=self._pricing.is_free(model))
        try:
            transcript = await self._request(
                model, file, attachments.read(self._db, call.run.owner, file.id or "")
            )
        except (ChannelUnavailable, OutcomeUnknown) as error:
            if call.attempt >= _MAX_ATTEMPTS:
                raise ModelError(error.message) from None
            pause_ms = error.data.get("retryAfterMs") or backoff_ms(call.attempt, 500, _MAX_BACKOFF_MS)
            raise Retry(error, min(pause_ms, _MAX_BACKOFF_MS)) from None

        def record(tx: Tx) -> str:
            self._budgets.charge(tx, call.run, model, self._usage(model, file, transcript))
            return transcript.text.strip()

        return record

    def release_next(self, tx: Tx, run_id: str) -> None:
        """Wake the message that waits for this one."""
        tx.after_commit(lambda: self._engine.wake(_topic(run_id)))

    async def _request(self, model: str, file: Attachment, data: bytes) -> _Transcript:
        import aiohttp

        from kernovad.channels.adapters import http_client

        provider, _, name = model.partition("/")
        endpoint = self._models.directory.endpoint(provider)
        # Only this format gives Groq's `duration`, and only Whisper has it.
        format = "verbose_json" if "whisper" in name.lower() else "json"
        form = aiohttp.FormData({"model": name, "response_format": format})
        form.add_field("file", data, filename=_upload_name(file), content_type=file.media_type)
        url = f"{endpoint.base_url or _PUBLIC_URLS.get(provider)}/audio/transcriptions"
        try:
            reply = await http_client.call(
                provider,
                "POST",
                url,
                http_client.timeout_for(data),
                data=form,
                headers=endpoint.headers_with_key(),
            )
            return msgspec.json.decode(reply.body, type=_Transcript, strict=False)
        except KernovaError as error:
            raise type(error)(endpoint.redact(error.message), **error.data) from None
        except msgspec.DecodeError as error:
            raise ModelError(f"The reply from {endpoint} is no transcript: {error}.") from None

    def _usage(self, model: str, file: Attachment, transcript: _Transcript) -> Usage:
        reported = transcript.usage or _Usage()
        seconds = reported.seconds or transcript.duration or (file.size or 0) / _BYTES_PER_SECOND
        if reported.input_tokens is not None:
            tokens, usd = Tokens(reported.input_tokens, reported.output_tokens), None
        else:
            tokens = Tokens(round(seconds * _TOKENS_PER_SECOND), len(transcript.text) // BYTES_PER_TOKEN)
            rate = model_info.about(model).get("input_cost_per_second")
            usd = None if rate is None else rate * seconds
        completion = Completion(Message("assistant", transcript.text), None, tokens, billed_usd=usd)
        return self._pricing.usage(ModelRequest(model=model, messages=[]), completion)


def _possible_agents(db: Reader, app: str, received: Received) -> list[Agent]:
    """The channel's agent, unless a handler or a trigger is what chooses one."""
    subscriber = catalog.subscriber_of(db, app, received.message.channel)
    request = received.request or ChannelRequestOptions()
    if subscriber is None and (name := request.agent or received.agent):
        return [named_agent(db, name, request.app or app, only_there=request.app is not None)]
    app = subscriber.app if subscriber else app
    return [each.value for each in AGENTS.all(db, app) or AGENTS.all(db)] or [built_in_assistant(app)]


def _upload_name(file: Attachment) -> str:
    """Providers tell the format by the name's ending, and know neither `.opus` nor a name with none."""
    subtype = (file.media_type or "").partition("/")[2].partition(";")[0].removeprefix("x-")
    return f"speech.{_ENDINGS[subtype]}" if subtype in _ENDINGS else file.name


def earlier_to_wait_for(db: Reader, owner: str, thread_id: str | None) -> str | None:
    """The conversation's last message, if speech still holds it up, so that a new one must not overtake it."""
    sql = """SELECT id FROM runs WHERE seq IN (SELECT seq FROM runs WHERE owner = ? ORDER BY seq DESC LIMIT ?)
        AND kind = 'message' AND input ->> '$.message.threadId' = ? ORDER BY seq DESC LIMIT 1"""
    last: str | None = db.value(sql, (owner, _RECENT_RUNS, thread_id)) if thread_id else None
    return last if last and _is_held_up(db, last) else None


def _is_held_up(db: Reader, run_id: str) -> bool:
    run = runs.get(db, run_id)
    if run is None or run.ended_at is not None or not load(run.input, Received).is_deferred:
        return False
    record = steps.get(db, run_id, programs.PUBLISH_KEY)
    return record is None or record.status == "started"


def _topic(run_id: str) -> str:
    return f"the speech of the earlier message {run_id} to be transcribed"
