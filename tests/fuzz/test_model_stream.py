"""The readers of models' streams: any valid form gives the same reply, and damage gives a model's error."""

import asyncio
import json

import pytest
from aiohttp import web

from tests.fuzz.damage import every_spoiling, pieces, spoil_bytes, spoil_value
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.base import Say
from tests.support.providers.responses import Responses

TEXT = 'Line one,\n"two" 東京 🙂 \u2028 \x85 data: [DONE] \\ end.'


@pytest.fixture
def settings():
    return {"models": {"max_retries": 0}, "rate_limits": {"requests_per_minute": 0}}


def chunks(chance, arguments):
    """A reply with thoughts, text and a call for each of `arguments`, as servers variously send them."""
    deltas = [{"role": "assistant", "content": None}]
    deltas += [{"reasoning_content": piece} for piece in pieces(chance, TEXT, 3)]
    deltas += [{"content": piece} for piece in pieces(chance, TEXT, 5)]
    shares_index = chance.random() < 0.5
    for number, each in enumerate(arguments):
        index = 0 if shares_index else number
        opening = {"index": index, "id": f"c{number}", "function": {"name": "echo"}, "extra": {"sign": "a"}}
        deltas.append({"tool_calls": [opening]})
        for piece in pieces(chance, json.dumps(each, ensure_ascii=False), 3):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "prompt_tokens_details": {"cached_tokens": 1}}
    return [
        *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        {"choices": [{"delta": {}, "finish_reason": "tool_calls" if arguments else "stop"}]},
        {"choices": [], "usage": usage},
    ]


def events(chance, values):
    """Server-sent events, with the liberties that the standard allows."""
    lines, field = [], chance.choice(["data: ", "data:"])
    for value in values:
        text = json.dumps(value, ensure_ascii=chance.random() < 0.5, indent=chance.choice([None, None, 0]))
        lines += chance.choice([[], [], [": keep-alive", ""], ["event: chunk", "id: 4"], ["data:", ""]])
        lines += [*(field + line for line in text.split("\n")), ""]
    lines += chance.choice([[f"{field}[DONE]", "", ""], [f"{field}[DONE]"], []])
    return (chance.choice(["", "\ufeff"]) + chance.choice(["\n", "\r\n", "\r"]).join(lines)).encode()


def response(chance, body):
    async def slowly():
        for piece in pieces(chance, body, 12):
            yield piece
            for _ in range(4):
                await asyncio.sleep(0)

    return web.Response(body=slowly(), content_type="text/event-stream")


async def test_a_valid_stream_gives_the_same_reply_in_any_form(app, model, chance):
    app.tool("echo", execute=lambda params: params["text"]).agent("clerk")
    for _ in range(30):
        arguments = [{"text": f"{number} {TEXT}"} for number in range(chance.randrange(1, 4))]
        # Without the opening chunk, which says nothing, so that the loss of a first line shows.
        model.script(response(chance, events(chance, chunks(chance, arguments)[1:])), "Done.")
        assert "".join([token async for token in app.stream("Go.")]).startswith(TEXT)
        said, *results = model.requests[-1]["messages"][-len(arguments) - 1 :]
        assert (said["content"], said["reasoning_content"]) == (TEXT, TEXT)
        assert [json.loads(call["function"]["arguments"]) for call in said["tool_calls"]] == arguments
        assert [result["content"] for result in results] == [each["text"] for each in arguments]


async def check_answer_or_models_fault(app, model, bodies):
    """Each is asked for on a thread. Now and then a second ask reads back whatever was stored."""

    def reply(request):
        last = request["messages"][-1]
        return (
            bodies[int(last["content"])] if last["role"] == "user" and last["content"].isdigit() else "Done."
        )

    async def converse(numbers):
        for number in numbers:
            result = await app.ask(str(number), thread_id=f"thread-{number}")
            outcomes.setdefault(result.error and result.error.code, number)
            if number % 8 == 0:
                assert (await app.ask("Again.", thread_id=f"thread-{number}")).success

    app.tool("echo", execute=lambda params: "echoed").agent("clerk")
    model.default, outcomes, numbers = reply, {}, iter(range(len(bodies)))
    await asyncio.gather(*(converse(numbers) for _ in range(25)))
    assert {None, "model_unavailable"} <= outcomes.keys() <= {None, "model_unavailable", "empty_reply"}
    assert (await app.get_kernel().spend.list()).items


async def test_a_stream_that_is_damaged_at_random(app, model, chance):
    def damaged():
        values = chunks(chance, [{"text": "x"}] * chance.randrange(2))
        for at in chance.sample(range(len(values)), chance.randrange(3)):
            values[at] = spoil_value(chance, values[at])
        body = events(chance, values)
        return response(chance, spoil_bytes(chance, body) if chance.random() < 0.5 else body)

    await check_answer_or_models_fault(app, model, [damaged() for _ in range(100)])


async def test_every_field_of_a_chunk_with_every_odd_value(app, model):
    call = {"index": 0, "id": "c", "function": {"name": "echo", "arguments": "{}"}}
    delta = {"content": [{"text": "Hi"}], "reasoning": "Hm", "tool_calls": [call]}
    usage = {"prompt_tokens": 7, "prompt_tokens_details": {"cached_tokens": 1}}
    chunk = {"choices": [{"delta": delta, "finish_reason": "stop"}], "usage": usage}
    # Twice, because the pieces of a field are joined.
    bodies = (f"data: {json.dumps(spoilt)}\n\n" * 2 for spoilt in every_spoiling(chunk))
    await check_answer_or_models_fault(
        app, model, [web.Response(text=body, content_type="text/event-stream") for body in bodies]
    )


@pytest.mark.parametrize("provider", [Anthropic, Responses])
async def test_damaged_events_of_the_other_formats_leave_the_thread_usable(daemon, app, chance, provider):
    def damaged(_heard):
        say = Say("Hi", [("echo", {"text": "x"})] * chance.randrange(2))
        values = [json.loads(event.partition("data: ")[2]) for event in server.events(say)]
        for at in {chance.randrange(len(values)), chance.choice([0, -1, -2])}:
            values[at] = spoil_value(chance, values[at])
        return web.Response(body=events(chance, values), content_type="text/event-stream")

    async with provider() as server:
        daemon.settings = server.settings | {"models": server.settings["models"] | {"max_retries": 0}}
        daemon.settings["rate_limits"] = {"requests_per_minute": 0}
        await daemon.restart()
        app.tool("echo", execute=lambda params: "echoed").agent("clerk", tools=["echo"])
        for number in range(60):
            server.script = [damaged]
            result = await app.ask("Go.", thread_id=str(number))
            assert result.success or result.error.code in ("model_unavailable", "empty_reply"), result.error
            assert (again := await app.ask("Again.", thread_id=str(number))).success, again.error
