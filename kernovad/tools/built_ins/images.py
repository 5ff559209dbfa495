"""`image-describe`."""

import asyncio
import base64
from collections.abc import Callable

from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.tools import ToolFailed
from kernovad.attachments import IMAGE_TYPES, media_type_of
from kernovad.engine import Run
from kernovad.models import ModelRequest
from kernovad.models.request import Complete
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Fetcher, Request, Workspace
from kernovad.tools.source import Call, Commit

_MAX_FILE_BYTES = 5 * 2**20


class ImageDescribe(Arguments):
    """Describe the image at a URL."""

    url: str
    question: str = ""


def image_tool(
    complete: Complete, model_for: Callable[[Run], str], fetcher: Fetcher, workspace: Workspace
) -> BuiltIn[ImageDescribe]:
    async def load(call: Call, url: str) -> Attachment:
        if url.startswith("data:image/"):
            try:
                return _image(base64.b64decode(url.partition(",")[2]), truncated=False)
            except ValueError:
                raise ToolFailed("The data URL is not base64.") from None
        if "://" in url:
            response = await fetcher.fetch(Request(url), may_redirect=call.may_redirect)
            if response.status != 200:
                raise ToolFailed(f"The server answered {response.status}.")
            return _image(response.body, response.truncated)
        if not call.offers("file-read"):
            raise ToolFailed(
                "Give an http, https or data URL. A file can be read only where `file-read` is on."
            )
        data = await asyncio.to_thread(lambda: workspace.of(call.run.owner).read(url, _MAX_FILE_BYTES + 1))
        return _image(data, len(data) > _MAX_FILE_BYTES)

    async def describe(call: Call, arguments: ImageDescribe) -> Commit:
        model = model_for(call.run)
        if model.startswith("local/"):
            raise ToolFailed("The embedded model cannot see. Set built_in_tools.image_model to one that can.")
        image = await load(call, arguments.url)
        question = Message("user", arguments.question or "Describe this image.", attachments=[image])
        record = await complete(
            call.step, ModelRequest(model=model, messages=[question], needs_attachments=True)
        )
        return Commit(lambda tx: record(tx).message.content, is_effect=False)

    return BuiltIn("image-describe", ImageDescribe, describe)


def _image(data: bytes, truncated: bool) -> Attachment:
    media_type = media_type_of("image", data)
    if media_type not in IMAGE_TYPES:
        raise ToolFailed("That is not a PNG, JPEG, GIF or WebP image.")
    if truncated:
        raise ToolFailed("The image is too large.")
    return Attachment("image", data, media_type)
