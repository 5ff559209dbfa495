"""`image-describe`."""

import asyncio
import base64
from collections.abc import Callable

from kernova_client.protocol.messages import Message
from kernova_client.protocol.tools import ToolFailed
from kernovad.engine import Run
from kernovad.models import ModelRequest, Models
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Fetcher, Request, Workspace
from kernovad.tools.source import Call, Commit

_MOST_FILE_BYTES = 5 * 2**20
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


class ImageDescribe(Arguments):
    """Describe the image at a URL."""

    url: str
    question: str = ""


def image_tool(
    models: Models, model_for: Callable[[Run], str], fetcher: Fetcher, workspace: Workspace
) -> BuiltIn[ImageDescribe]:
    async def load(call: Call, url: str) -> str:
        if url.startswith("data:image/"):
            return url
        if "://" in url:
            response = await fetcher.fetch(Request(url))
            if response.status != 200:
                raise ToolFailed(f"The server answered {response.status}.")
            return _data_url(response.body, response.truncated)
        if not call.offers("file-read"):
            raise ToolFailed(
                "Give an http, https or data URL. A file can be read only where `file-read` is on."
            )
        data = await asyncio.to_thread(lambda: workspace.of(call.run.owner).read(url, _MOST_FILE_BYTES + 1))
        return _data_url(data, len(data) > _MOST_FILE_BYTES)

    async def describe(call: Call, arguments: ImageDescribe) -> Commit:
        model = model_for(call.run)
        if model.startswith("local/"):
            raise ToolFailed("The embedded model cannot see. Set built_in_tools.image_model to one that can.")
        image = await load(call, arguments.url)
        question = Message("user", arguments.question or "Describe this image.", images=[image])
        record = await models.complete(call.step, ModelRequest(model=model, messages=[question]))
        return Commit(lambda tx: record(tx).message.content)

    return BuiltIn("image-describe", ImageDescribe, describe)


def _data_url(data: bytes, truncated: bool) -> str:
    kind = next((kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), None)
    if kind is None:
        raise ToolFailed("That is not a PNG, JPEG, GIF or WebP image.")
    if truncated:
        raise ToolFailed("The image is too large.")
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
