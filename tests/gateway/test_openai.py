import json

import openai
import pytest
from aiohttp import web

from kernova_client import Kernova
from tests.support.gateway import bearer, gateway_url, new_token, post, runs_of
from tests.support.model_server import call, then_report

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
async def client(app):
    app.tool("add", execute=lambda params: params["a"] + params["b"]).agent("sums", instructions="Add up.")
    url, token = await gateway_url(app) + "/v1", await new_token(app, "user", owner="ada")
    http_client = openai.DefaultAsyncHttpxClient(trust_env=False)
    async with openai.AsyncOpenAI(base_url=url, api_key=token, http_client=http_client) as connected:
        yield connected


async def test_the_openai_package_talks_to_an_agent_that_uses_its_tools(client, app, model):
    model.default = then_report(call("add", a=2, b=3))
    completion = await client.chat.completions.create(model="sums", messages=HELLO, temperature=0.5)
    assert (completion.choices[0].message.content, completion.choices[0].finish_reason) == ("5", "stop")
    assert completion.usage.total_tokens == 30
    assert model.requests[0]["temperature"] == 0.5
    assert [(run.run_id, run.owner) for run in await runs_of(app, "ask")] == [(completion.id, "ada")]


async def test_an_answer_that_was_cut_off_says_length(client, model):
    model.default = {"content": "Take 2 tablets, but never", "finish_reason": "length"}
    (choice,) = (await client.chat.completions.create(model="sums", messages=HELLO)).choices
    assert (choice.message.content, choice.finish_reason) == ("Take 2 tablets, but never", "length")
    chunks = [
        each async for each in await client.chat.completions.create(model="sums", messages=HELLO, stream=True)
    ]
    assert chunks[-1].choices[0].finish_reason == "length"


async def test_a_stream_gives_the_text_in_pieces_and_then_the_usage(client, model):
    model.script(call("add", a=2, b=3), "The sum is five.")
    options = {"stream": True, "stream_options": {"include_usage": True}}
    chunks = [
        chunk async for chunk in await client.chat.completions.create(model="sums", messages=HELLO, **options)
    ]
    pieces = [chunk.choices[0].delta.content for chunk in chunks[1:-2]]
    assert len(pieces) > 1 and "".join(pieces) == "The sum is five."
    assert (chunks[-2].choices[0].finish_reason, chunks[-1].usage.total_tokens) == ("stop", 30)


async def test_the_agent_sees_the_conversation_and_no_thread_is_left(client, daemon, model):
    earlier = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "I am Ada."}]},
        {"role": "assistant", "content": "Noted."},
    ]
    await client.chat.completions.create(model="sums", messages=earlier + HELLO)
    seen = model.requests[0]["messages"]
    first, *rest = (message["content"] for message in seen[1:])
    assert "Be brief." in first and first.endswith("I am Ada.") and rest == ["Noted.", "Hello"]
    assert "Add up." in seen[0]["content"] and "Be brief." in str(seen)
    assert daemon.core.store.reader.value("SELECT count(*) FROM threads") == 0


async def test_models_are_the_agents(client, daemon):
    assert [each.id async for each in client.models.list()] == ["sums", "assistant"]
    async with Kernova.create(url=daemon.url, name="other") as other:
        await other.agent("sums").ready()
    assert [each.id async for each in client.models.list()] == ["test/sums", "other/sums", "assistant"]
    assert (await client.models.retrieve("other/sums")).id == "other/sums"
    with pytest.raises(openai.NotFoundError, match="no agent named 'gpt-4o'"):
        await client.chat.completions.create(model="gpt-4o", messages=HELLO)


async def test_a_failed_run_is_an_error_that_the_client_does_not_repeat(client, app, model):
    model.default = lambda _: web.json_response({"error": {"message": "No."}}, status=400)
    with pytest.raises(openai.APIStatusError):
        await client.chat.completions.create(model="sums", messages=HELLO)
    assert len(await runs_of(app, "ask")) == 1
    with pytest.raises(openai.APIError, match=r"No\."):
        async for _ in await client.chat.completions.create(model="sums", messages=HELLO, stream=True):
            pass


async def test_an_idempotency_key_gives_the_first_answer_again(client, model):
    request = {"model": "sums", "messages": HELLO * 2, "extra_headers": {"Idempotency-Key": "k"}}
    first, second = [await client.chat.completions.create(**request) for _ in range(2)]
    assert first.id == second.id and len(model.requests) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"messages": []}, "must end with a user's message"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, "must end with a user's message"),
        ({"messages": [*HELLO, {"role": "user", "content": " "}]}, "must end with a user's message"),
        ({"n": 2}, "`$.n`"),
        ({"temperature": 9}, "temperature"),
        ({"messages": [{"role": "user", "content": [{"type": "input_audio"}]}]}, "input_audio"),
    ],
)
async def test_what_an_agent_cannot_honour_is_refused(app, fields, cause):
    url, headers = await gateway_url(app) + "/v1/chat/completions", bearer(await new_token(app, "admin"))
    status, body = await post(url, json={"model": "assistant", "messages": HELLO, **fields}, headers=headers)
    assert status == 400 and cause in body["error"]["message"]
    assert await runs_of(app, "ask") == []


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}, "rate_limits": {"requests_per_minute": 1}}])
async def test_the_owners_rate_limit_holds_here_too(client):
    await client.chat.completions.create(model="sums", messages=HELLO)
    with pytest.raises(openai.RateLimitError) as refused:
        await client.with_options(max_retries=0).chat.completions.create(model="sums", messages=HELLO)
    assert 0 < int(refused.value.response.headers["Retry-After"]) <= 60


async def test_images_and_files_reach_the_model(client, model):
    image = "data:image/png;base64,iVBORw=="
    content = [
        {"type": "text", "text": "What are these?"},
        {"type": "image_url", "image_url": {"url": image}},
        {"type": "file", "file": {"filename": "a.txt", "file_data": "data:text/plain;base64,cHVmZmlu"}},
    ]
    await client.chat.completions.create(model="sums", messages=[{"role": "user", "content": content}])
    parts = model.requests[0]["messages"][-1]["content"]
    assert [part["image_url"]["url"] for part in parts if part["type"] == "image_url"] == [image]
    assert "a.txt" in str(parts) and "puffin" in str(parts)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"type": "image_url", "image_url": {"url": "http://127.0.0.1/cat.png"}}, "`data:` URL"),
        ({"type": "file", "file": {"filename": "a.txt", "file_data": "?"}}, "`a.txt` is not base64"),
    ],
)
async def test_a_file_that_cannot_be_read_starts_no_run(client, app, part, cause):
    with pytest.raises(openai.BadRequestError, match=cause):
        await client.chat.completions.create(model="sums", messages=[{"role": "user", "content": [part]}])
    assert await runs_of(app, "ask") == []


async def test_only_an_admin_may_pass_instructions(client, app, model):
    request = {"model": "sums", "messages": HELLO, "extra_body": {"instructions": "Rhyme."}}
    with pytest.raises(openai.PermissionDeniedError, match="instructions"):
        await client.chat.completions.create(**request)
    assert model.requests == []
    await client.with_options(api_key=await new_token(app, "admin")).chat.completions.create(**request)
    assert "Rhyme." in str(model.requests[0]["messages"])


async def test_reasoning_effort_and_response_format_shape_the_run(client, app, model):
    schema = {"type": "object", "properties": {"sum": {"type": "integer"}}, "required": ["sum"]}
    model.script('{"sum": "five"}', '{"sum": 5}')
    completion = await client.chat.completions.create(
        model="sums",
        messages=HELLO,
        reasoning_effort="high",
        response_format={"type": "json_schema", "json_schema": {"name": "sum", "schema": schema}},
    )
    assert json.loads(completion.choices[0].message.content) == {"sum": 5}
    assert model.requests[0]["reasoning_effort"] == "high"


async def test_what_open_webui_sends_by_default_is_taken(client, model):
    theirs = [{"type": "function", "function": {"name": "search_notes", "parameters": {"type": "object"}}}]
    reply = await client.chat.completions.create(
        model="assistant", messages=[{"role": "user", "content": "Hi"}], tools=theirs, user="", max_tokens=-1
    )
    assert reply.choices[0].message.content == "ok"
    assert "search_notes" not in str(model.requests) and "max_tokens" not in model.requests[0]


@pytest.mark.parametrize(
    ("agent", "system", "ending"),
    [
        ("assistant", [], ""),
        ("pirate", [{"role": "system", "content": "You are a pirate."}], ""),
        ("custom", [], "<type>General</type>\n<text>And refund</text>\n#### Output:\n"),
    ],
)
async def test_a_chat_pages_own_request_gets_the_model_without_the_agent(
    client, app, kernel, model, agent, system, ending
):
    app.agent("pirate", instructions="Talk like a pirate.", model="openai/parrot", output={"type": "array"})
    await app.agent("custom", execute=lambda *_: pytest.fail("It ran.")).ready()
    await kernel.memory.remember(content="Order 8812 is for plums", owner="ada")
    prompt = f"### Task:\nName this chat.\n<chat_history>\nUSER: Refund order 8812\n</chat_history>\n{ending}"
    reply = await client.chat.completions.create(
        model=agent, messages=[*system, {"role": "user", "content": prompt}], max_completion_tokens=1000
    )
    (request,) = model.requests
    assert reply.choices[0].message.content == "ok" and "tools" not in request
    assert request["model"] == ("parrot" if agent == "pirate" else "scripted")
    assert "pirate" not in str(request["messages"]) and "plums" not in str(request["messages"])
    assert await runs_of(app, "ask") == [] and (await kernel.threads.list(owner="ada")).items == []


EMOJI = "Your task is to reflect the speaker's likely facial expression as an emoji.\n\nMessage: ```Refund 8812```"
MERGE = (
    'You have been provided with a set of responses from various models to the latest user query: "Refund 8812"\n\n'
    "Merge them.\n\nResponses from models: Refunded."
)
TOOL_LIST = 'Available Tools: [{"name": "weather"}]\n\nChoose one.'


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("system", "prompt"),
    [
        ("", EMOJI),
        ("Be a pirate.", MERGE),
        (TOOL_LIST, "Query: Refund 8812"),
        (f"Be a pirate.\n{TOOL_LIST}", 'History:\nUSER: """Hi"""\nQuery: Refund 8812'),
    ],
)
async def test_an_emoji_a_merge_and_a_choice_of_tools_do_not_run_the_agent(
    client, app, model, system, prompt, stream
):
    model.script("From the model alone.")
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    assert await text_of(client, messages, stream) == "From the model alone."
    (request,) = model.requests
    shown = "\n".join(each["content"] for each in request["messages"])
    assert "tools" not in request and await runs_of(app, "ask") == []
    assert (TOOL_LIST in shown) == (TOOL_LIST in system) and "pirate" not in shown and "Add up." not in shown


async def text_of(client, messages, stream):
    reply = await client.chat.completions.create(model="sums", messages=messages, stream=stream)
    if stream:
        return "".join([chunk.choices[0].delta.content or "" async for chunk in reply])
    return reply.choices[0].message.content


@pytest.mark.parametrize("stream", [False, True])
async def test_a_reply_that_ends_the_history_is_continued(client, model, stream):
    model.script(" more than six.")
    begun = {"role": "assistant", "content": "Take 2 tablets, but never"}
    assert await text_of(client, [*HELLO, begun], stream) == " more than six."
    *_, question, reply, nudge = model.requests[0]["messages"]
    assert "Hello" in question["content"] and reply["content"] == begun["content"]
    assert nudge["role"] == "user" and "Continue your last message" in nudge["content"]


async def test_continuing_an_empty_reply_answers_the_question(client, app):
    assert await text_of(client, [*HELLO, {"role": "assistant", "content": ""}], False) == "ok"
    assert [run.input["goal"] for run in await runs_of(app, "ask")] == ["Hello"]


@pytest.mark.parametrize(
    "prompt",
    [
        "### Task:\nRespond to the user query.\n<context>\n2 and 3\n</context>\nAdd them",
        "Query: 2 + 3",
        f"Explain: {EMOJI}",
    ],
)
async def test_a_question_that_only_resembles_a_chat_pages_request_goes_to_the_agent(client, model, prompt):
    await client.chat.completions.create(model="sums", messages=[{"role": "user", "content": prompt}])
    assert "Add up." in str(model.requests[0]["messages"]) and model.requests[0]["tools"]


async def test_a_chat_that_another_model_began_with_the_pages_tools_goes_on(client, model):
    theirs = {"id": "c1", "type": "function", "function": {"name": "search_notes", "arguments": "{}"}}
    earlier = [
        {"role": "system", "content": ""},
        {"role": "user", "content": "Find my list"},
        {"role": "assistant", "content": None, "tool_calls": [theirs]},
        {"role": "tool", "tool_call_id": "c1", "content": "[]"},
        {"role": "assistant", "content": "There is none."},
    ]
    await client.chat.completions.create(model="sums", messages=earlier + HELLO)
    shown = [each["content"] for each in model.requests[0]["messages"][1:]]
    assert shown == ["Find my list", "There is none.", "Hello"]
