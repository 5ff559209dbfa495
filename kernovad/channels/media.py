"""The files of a message that is heard: fetched from its service, and transcribed if they are speech."""

import asyncio
import logging
import re
from typing import NamedTuple

from msgspec import structs

from kernova_client.errors import KernovaError, OutcomeUnknown
from kernova_client.protocol.channels import ChannelError, ChannelUnavailable
from kernova_client.protocol.messages import MAX_ATTACHMENT_BYTES, Attachment
from kernovad.attachments import media_type_of
from kernovad.channels.adapter import IncomingMessage, RemoteFile
from kernovad.models import Models

log = logging.getLogger(__name__)

_FETCH_PAUSES_S = (0.5, 2)
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}")
_SPEECH_MODELS = {"openai": "whisper-1", "groq": "whisper-large-v3-turbo"}
_PUBLIC_URLS = {"openai": "https://api.openai.com/v1", "groq": "https://api.groq.com/openai/v1"}


class Fetched(NamedTuple):
    message: IncomingMessage
    faults: list[str] = []
    """Why a file was left out, for the sender."""
    transcribed: list[int] = []
    """The positions of the attachments whose words are now in the text."""


class Media:
    def __init__(self, models: Models, transcription_model: str | None) -> None:
        self._models = models
        self._transcription_model = transcription_model

    async def fetch(self, incoming: IncomingMessage, *, transcribe: bool) -> Fetched:
        files, faults = list(incoming.attachments), []
        for remote in incoming.remote_files:
            try:
                files.append(await _download(remote))
            except KernovaError as error:
                faults.append(f"I could not take the file `{remote.name}`. {error.message}")

        texts = [await self._transcript(file) if transcribe else None for file in files]
        notes = [f"[Transcribed from speech]\n{text}" for text in texts if text]
        if incoming.content.strip() or files:
            notes += [f"[The sender has been told: {fault}]" for fault in faults]
        message = structs.replace(
            incoming,
            attachments=files,
            content=_joined(incoming.content, notes),
            prompt=incoming.prompt and _joined(incoming.prompt, notes),
        )
        return Fetched(message, faults, [position for position, text in enumerate(texts) if text])

    async def _transcript(self, file: Attachment) -> str | None:
        """None leaves the file to the agent's model, which takes it or is told that it cannot."""
        media_type = media_type_of(file.name, file.data, file.media_type)
        if not (media_type.startswith("audio/") and file.data) or self._transcription_model == "none":
            return None
        import aiohttp

        from kernovad.channels.adapters import http_client

        try:
            # By default, speech goes only to the provider that gets the text anyway.
            provider, _, model = (
                self._transcription_model or self._models.choose().partition("/")[0]
            ).partition("/")
            if not (model := model or _SPEECH_MODELS.get(provider, "")):
                return None
            endpoint = self._models.directory.endpoint(provider)
            form = aiohttp.FormData({"model": model})
            form.add_field("file", file.data, filename=file.name, content_type=media_type)
            headers = {"Authorization": f"Bearer {endpoint.api_key.reveal()}"} if endpoint.api_key else {}
            url = f"{endpoint.base_url or _PUBLIC_URLS.get(provider)}/audio/transcriptions"
            text = (await http_client.call(provider, "POST", url, data=form, headers=headers)).field("text")
        except KernovaError as error:
            # Not its message, in which a server may quote the key.
            log.warning("Speech could not be transcribed (%s). See `transcription_model`.", error.code)
            return None
        return text.strip() if isinstance(text, str) else None


async def _download(remote: RemoteFile) -> Attachment:
    too_large = ChannelError(f"It is too large: the limit is {MAX_ATTACHMENT_BYTES // 2**20} MB.")
    if (remote.size or 0) > MAX_ATTACHMENT_BYTES:
        raise too_large
    for pause in (*_FETCH_PAUSES_S, None):
        try:
            data = await remote.fetch()
            break
        except (ChannelUnavailable, OutcomeUnknown):
            if pause is None:
                raise ChannelError("The service did not hand it over. Please send it again.") from None
            await asyncio.sleep(pause)
    if len(data) > MAX_ATTACHMENT_BYTES:
        raise too_large
    declared = remote.media_type if remote.media_type and _MEDIA_TYPE.fullmatch(remote.media_type) else None
    return Attachment(remote.name[-200:] or "file", data, declared)


def _joined(text: str, notes: list[str]) -> str:
    return "\n\n".join(filter(None, (text, *notes)))
