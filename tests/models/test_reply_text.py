"""Inline thoughts, in each way that servers mark them, and the limits that servers' errors name."""

import pytest

from kernova_client.protocol.messages import Message
from kernovad.models import errors
from kernovad.models.chat_format import reasoning_in
from kernovad.models.reply_text import TextCleaner
from kernovad.models.request import Completion, ModelRequest


async def cleaned(cleaner, text, size):
    """The answer, the thoughts, and the answer as it was streamed in pieces of that size."""

    async def send(_request, on_text):
        for start in range(0, len(text), size):
            on_text(text[start : start + size])
        return Completion(Message("assistant", text), "stop", None)

    streamed = []
    message = (
        await cleaner.complete(send, ModelRequest(model="own/qwen", messages=[]), streamed.append)
    ).message
    return message.content, reasoning_in(message.extra), "".join(streamed)


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "<think>Hm.</think>Paris.",
        " \n<think>\nHm.\n</think>\n\nParis.",
        "<thinking> Hm. </thinking> Paris.",
        "<thought>Hm.</thought>Paris.",
        "[THINK]Hm.[/THINK]Paris.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Paris.",
    ],
)
async def test_thoughts_are_taken_out(text, size):
    assert await cleaned(TextCleaner(), text, size) == ("Paris.", "Hm.", "Paris.")


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "  <b>Paris.</b>",
        "<th",
        "<think> is the tag that opens them.",
        "Write <think>this</think> first.",
        "They end with </think>, and the answer follows.",
        "They end with `</think>`.",
        "```\nthoughts\n</think>\n```",
        '{"tag": "</think>"}',
    ],
)
async def test_tags_that_an_answer_quotes_stay(text, size):
    assert await cleaned(TextCleaner(), text, size) == (text, "", text)


async def test_a_template_that_opens_the_thoughts_itself_is_learned_from_the_first_reply():
    cleaner, text = TextCleaner(), "Hm.\n</think>\n\nParis."
    assert (await cleaned(cleaner, text, 3))[:2] == ("Paris.", "Hm.")
    assert await cleaned(cleaner, text, 3) == ("Paris.", "Hm.", "Paris.")
    assert await cleaned(cleaner, "Rome, I think.", 3) == ("Rome, I think.", "", "Rome, I think.")


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ("This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.", 8192),
        ("prompt is too long: 250000 tokens > 200000 maximum", 200_000),
        (
            "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).",
            1_048_576,
        ),
        ('{"type": "exceed_context_size_error", "n_prompt_tokens": 9000, "n_ctx": 4096}', 4096),
        ("Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32_768),
        ("Input tokens exceed the configured limit of 272,000 tokens.", 272_000),
        ("Your input exceeds the context window of this model.", None),
    ],
)
def test_the_limit_that_an_error_names(message, limit):
    assert errors.context_limit(message) == limit
