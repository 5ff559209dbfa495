"""Calls a model as a step of a run, with budgets, retries, fallbacks and pricing."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping

import msgspec
from msgspec import structs

from kernova_client.errors import KernovaError, ModelError, ModelUnavailable
from kernova_client.protocol.daemon import Notice, Problem
from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.models import ContextTooLong, EmptyReply, ModelChoice, ModelRef
from kernova_client.protocol.runs import Usage
from kernovad import attachments, clock
from kernovad.budgets import Budgets, RateLimits
from kernovad.config import Settings
from kernovad.engine import Effect, Retry, Run, StepCall, backoff_ms, runs
from kernovad.handlers import Invoker
from kernovad.models import errors, media, model_info, private_fields, replies
from kernovad.models.client_providers import ClientProviders
from kernovad.models.context_sizes import LearnedSizes
from kernovad.models.directory import Directory, by_model
from kernovad.models.embedding_meter import EmbeddingMeter
from kernovad.models.limits import spent_before
from kernovad.models.local.server import LocalServer
from kernovad.models.pricing import Pricing
from kernovad.models.request import (
    BYTES_PER_TOKEN,
    Completion,
    ModelReply,
    ModelRequest,
    OnText,
    Tokens,
    rough_tokens,
)
from kernovad.models.transports import Transports
from kernovad.readers.pool import Readers
from kernovad.store import Store, Tx

Send = Callable[[StepCall, ModelRequest, OnText | None], Awaitable[Completion]]
Offload = Callable[[Send, StepCall, ModelRequest, OnText | None], Awaitable[Completion]]
"""Has a worker call a provider that the settings name, or calls it here with the `Send` that it is given."""

log = logging.getLogger(__name__)

_DEFAULT_CONTEXT_SIZE = 32_768
_MAX_RETRY_MS = 600_000


class Models:
    def __init__(
        self,
        settings: Settings,
        environ: Mapping[str, str],
        store: Store,
        readers: Readers,
        invoker: Invoker,
        on_notice: Callable[[Notice], None],
        offload: Offload | None = None,
    ) -> None:
        self._db = store.reader
        self._store = store
        self._readers = readers
        self.local = LocalServer(settings.models.local, environ, on_notice)
        self.directory = Directory(settings, environ, store, self.local)
        self.clients = ClientProviders(invoker, settings.models.timeout_ms)
        self.rates = RateLimits(store.reader, settings.rate_limits)
        self._send: Send = functools.partial(offload, self._send_here) if offload else self._send_here
        self._settings = settings.models
        self._budgets = Budgets(store.reader, settings.budgets)
        self._pricing = Pricing(by_model(settings.models.prices))
        self._context_sizes = by_model(settings.models.context_sizes)
        self._learned_sizes = LearnedSizes(store)
        self.embeddings = EmbeddingMeter(store, self._budgets, self._pricing)
        self._transports = Transports(settings.models, self.local)
        self._retry_after: dict[str, int] = {}
        """The time until which each model's server has asked to be left alone."""
        self._out_of_credit: set[str] = set()

    async def start(self) -> None:
        """Look for Ollama, and begin to load what the default model needs."""
        await self.directory.look_for_ollama()
        with contextlib.suppress(KernovaError):
            model = self.choose()
            provider = model.partition("/")[0]
            if provider != "local" and not self.directory.defined(provider, None):
                self._transports.preload(self.directory.endpoint(provider), model)

    def choose(self, *names: ModelRef | None, app: str | None = None) -> str:
        """The first model that is named, or else the default, as `provider/model`. It never waits."""
        names = () if self._settings.force_default else names
        return self.directory.choose(next(filter(_names_a_model, names), None), app)

    def problems(self) -> Iterator[Problem]:
        """A fallback that cannot work should be known of before the outage, so each is tried here too."""
        for setting, name in [
            ("models.default", None),
            *(("models.fallbacks", each) for each in self._settings.fallbacks),
        ]:
            try:
                self.choose(name)
            except KernovaError as error:
                yield Problem("model_unusable", error.message, f"Fix that, or change {setting}.")

    def context_size(self, model: str) -> int:
        """How many tokens a request to this model may hold, with its reply."""
        return self._learned_sizes.correct(model, self._assumed_context_size(model))

    async def learn_context_size(self, model: str, tokens: int | None) -> None:
        if tokens:
            await self._learned_sizes.learn(model, self._assumed_context_size(model), tokens)

    def is_server(self, model: str, app: str) -> bool:
        """Whether requests go to a provider's API, and not to code in a client or to the embedded model."""
        provider = model.partition("/")[0]
        defined = self.directory.defined(provider, app)
        return bool(defined.value.extends) if defined else provider != "local"

    def _assumed_context_size(self, model: str) -> int:
        provider, _, name = model.partition("/")
        if provider == "local":
            return self._settings.local.context_size
        if declared := self.declared_context_size(model):
            return declared
        if defined := self.directory.defined(provider, None):
            model = f"{defined.value.extends or provider}/{name}"
        if provider == "ollama":
            # Ollama reserves memory for the whole context, so a model's own limit is often too much to fill.
            return min(
                self._transports.ollama.limits.get(model) or _DEFAULT_CONTEXT_SIZE, _DEFAULT_CONTEXT_SIZE
            )
        return int(model_info.about(model).get("max_input_tokens") or _DEFAULT_CONTEXT_SIZE)

    def declared_context_size(self, model: str) -> int | None:
        """The size that the user has given for this model, if any."""
        provider, _, name = model.partition("/")
        if defined := self.directory.defined(provider, None):
            extended = f"{defined.value.extends or provider}/{name}"
            return defined.value.context_size or self._context_sizes.get(extended)
        return self._context_sizes.get(model)

    async def read_documents(self, owner: str, request: ModelRequest) -> bool:
        """Read the documents that the model cannot take as they are. Say whether any had not been read before."""
        files = [
            file for file in attachments.in_messages(request.messages) if not self._takes(request.model, file)
        ]
        return await media.read_documents(self._store, self._readers, owner, files)

    def _takes(self, model: str, file: Attachment) -> bool:
        provider, _, name = model.partition("/")
        if defined := self.directory.defined(provider, None):
            if not defined.value.extends:
                return file.media_type == attachments.PDF_TYPE
            model = f"{defined.value.extends}/{name}"
        return media.takes(model, file)

    def needs_download(self, model: str) -> bool:
        return model.startswith("local/") and not self.local.has(model.removeprefix("local/"))

    async def complete(
        self, call: StepCall, request: ModelRequest, on_text: OnText | None = None
    ) -> Effect[ModelReply]:
        """The body of any step that calls a model. The run is charged in the step's commit.

        It gives only a whole reply, with text or calls: see `replies.py`.
        The step's attempts go round the model and its fallbacks, so a restart loses no place.
        """
        fallbacks = self._settings.fallbacks if request.fallbacks is None else request.fallbacks
        models = list(dict.fromkeys([request.model, *fallbacks]))
        place = (call.attempt - 1) % len(models)
        model = self.choose(models[place], app=call.run.app) if place else request.model
        await self.rates.pace(call)
        try:
            reply = await self._attempt(call, request, model, on_text)
        except ContextTooLong as error:
            # It may be a fallback, whose size must not be taken for the first model's.
            error.data["model"] = model
            raise
        except (ModelUnavailable, EmptyReply) as error:
            raise self._next_attempt(call, request, models, error) from None
        self._out_of_credit.discard(models[place])

        def record(tx: Tx) -> ModelReply:
            self._budgets.charge(tx, call.run, reply.model, reply.usage)
            return reply

        return record

    async def close(self) -> None:
        await self.local.close()
        await self._transports.close()

    async def _attempt(
        self, call: StepCall, request: ModelRequest, model: str, on_text: OnText | None
    ) -> ModelReply:
        provider, _, name = model.partition("/")
        defined = self.directory.defined(provider, call.run.app)
        extended = self.directory.extension(defined) if defined and defined.value.extends else None
        model = f"{extended.provider}/{name}" if extended else model
        request = structs.replace(
            request, model=model, messages=private_fields.for_model(request.messages, model)
        )
        self._budgets.check(call, free=self._pricing.is_free(model))

        in_client = defined.value if defined and not extended else None
        streamed_chars = 0

        if (pass_on := on_text) and in_client:

            def on_text(text: str) -> None:
                nonlocal streamed_chars
                streamed_chars += len(text)
                pass_on(text)

        async def send_once(request: ModelRequest) -> Completion:
            try:
                if in_client:
                    to_client = functools.partial(self.clients.complete, call, in_client)
                    return await self._transports.cleaner.complete(to_client, request, on_text)
                if provider == "local":
                    return await self._transports.embedded(request, on_text)
                if extended:
                    return await self._transports.remote(extended, request, on_text)
                return await self._send(call, request, on_text)
            except ModelError as error:
                if spent := error.data.pop("tokens", None):
                    partial = Completion(Message("assistant", ""), None, msgspec.convert(spent, Tokens))
                    self._charge_failure(call, model, self._pricing.usage(request, partial))
                raise
            except asyncio.CancelledError as cancelled:
                tokens = spent_before(cancelled)
                # A client makes the call, so it is estimated. A run that only parks is cancelled too.
                was_sent = in_client and call.begun(object) is not None
                if tokens is None and was_sent and not runs.is_running(self._db, call.run):
                    tokens = Tokens(
                        rough_tokens(request.messages, request.tools), streamed_chars // BYTES_PER_TOKEN
                    )
                if tokens and not (in_client and in_client.mock):
                    self._charge_cancelled(call.run, request, tokens)
                raise

        async def send(request: ModelRequest) -> Completion:
            """Reasoning that its server no longer takes is left out, or the thread could never go on."""
            try:
                return await send_once(request)
            except ModelError as error:
                bare = private_fields.without(request.messages)
                if not errors.is_about_reasoning(error) or bare == request.messages:
                    raise
                log.warning("%s refused its earlier reasoning, which is left out: %s", model, error.message)
            return await send_once(structs.replace(request, messages=bare))

        if any(message.attachments for message in request.messages):
            takes_all = request.needs_attachments or in_client is not None
            completion = await self._send_with_media(send, call.run.owner, request, takes_all=takes_all)
        else:
            completion = await send(request)
        reply = ModelReply(
            message=private_fields.signed(completion.message, model),
            finish_reason=replies.normalized_finish_reason(completion.finish_reason),
            model=model,
            usage=self._pricing.usage(request, completion),
        )
        if fault := replies.error_in(reply, request):
            self._charge_failure(call, model, reply.usage)
            raise fault
        return reply

    def _charge_failure(self, call: StepCall, model: str, usage: Usage) -> None:
        """A provider charges for a reply that is of no use, too."""
        call.on_record(lambda tx: self._budgets.charge(tx, call.run, model, usage))

    def _charge_cancelled(self, run: Run, request: ModelRequest, tokens: Tokens) -> None:
        """A cancelled step commits nothing, so this is a write of its own. It fails if the owner has been removed."""
        usage = self._pricing.usage(request, Completion(Message("assistant", ""), None, tokens))
        written = self._store.write(lambda tx: self._budgets.charge(tx, run, request.model, usage))
        written.add_done_callback(lambda written: written.exception())

    async def _send_with_media(
        self,
        send: Callable[[ModelRequest], Awaitable[Completion]],
        owner: str,
        request: ModelRequest,
        *,
        takes_all: bool,
    ) -> Completion:
        """If the server refuses the files, the model is told so, and one bad file cannot spoil a thread for good."""

        async def resolved(is_taken: Callable[[Attachment], bool], reason: str) -> ModelRequest:
            # A fallback may not take a PDF that the first model took.
            others = [file for file in attachments.in_messages(request.messages) if not is_taken(file)]
            await media.read_documents(self._store, self._readers, owner, others)
            messages = media.inline_text(self._db, owner, request.messages, is_taken)
            return structs.replace(
                request, messages=media.for_model(self._db, owner, messages, is_taken, reason)
            )

        first = await resolved(lambda file: takes_all or media.takes(request.model, file), media.UNSUPPORTED)
        try:
            return await send(first)
        except ModelError as error:
            if takes_all or not errors.is_bad_request(error) or not attachments.in_messages(first.messages):
                raise
            log.warning(
                "%s refused a request with attachments, so it is sent without: %s",
                request.model,
                error.message,
            )
        return await send(
            await resolved(lambda _file: False, "this model's server refused the request that held it")
        )

    def _send_here(
        self, _call: StepCall, request: ModelRequest, on_text: OnText | None
    ) -> Awaitable[Completion]:
        endpoint = self.directory.endpoint(request.model.partition("/")[0])
        return self._transports.remote(endpoint, request, on_text)

    def _next_attempt(
        self, call: StepCall, request: ModelRequest, models: list[str], error: ModelError
    ) -> Exception:
        """A fallback is tried at once. Only a return to the first model backs off, and counts as a retry."""
        rounds, following = divmod(call.attempt, len(models))
        failed = models[following - 1]
        self._out_of_credit.discard(failed)
        if error.data.get("reason") == errors.NO_CREDIT:
            self._out_of_credit.add(failed)
        retries = self._settings.max_retries if request.max_retries is None else request.max_retries
        if rounds > retries or (not following and self._out_of_credit.issuperset(models)):
            return error
        now = clock.now()
        self._retry_after = {model: due for model, due in self._retry_after.items() if due > now}
        if isinstance(asked_for := error.data.get("retryAfterMs"), int) and asked_for > 0:
            self._retry_after[failed] = now + min(asked_for, _MAX_RETRY_MS)
        wait_ms = self._retry_after.get(models[following], now) - now
        backs_off = not following and isinstance(error, ModelUnavailable)
        return Retry(error, wait_ms or (backoff_ms(rounds, 500, 30_000) if backs_off else 0))


def _names_a_model(name: ModelRef | None) -> bool:
    return bool(name.provider or name.model) if isinstance(name, ModelChoice) else bool(name)
