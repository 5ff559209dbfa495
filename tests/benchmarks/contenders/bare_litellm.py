"""The least that an agent on litellm can do: a loop that stores nothing."""

import contextlib
import functools
import json

import litellm

from tests.benchmarks.contenders import INSTRUCTIONS, TIMEOUT_S, Contender, add

_NUMBERS = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}}
_TOOL = {"type": "function", "function": {"name": "add", "description": add.__doc__, "parameters": _NUMBERS}}


@contextlib.asynccontextmanager
async def loop(model_url, _folder, model):
    complete = functools.partial(
        litellm.acompletion,
        model,
        api_base=model_url,
        api_key="none",
        timeout=TIMEOUT_S,
        tools=[_TOOL],
    )

    async def parts(messages, stream):
        if stream:
            return [chunk.choices[0].delta async for chunk in await complete(messages, stream=True)]
        return [(await complete(messages)).choices[0].message]

    async def turn(goal, stream):
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": goal}]
        while True:
            reply = await parts(messages, stream)
            calls = [call for part in reply for call in part.tool_calls or ()]
            if not calls:
                return [part.content for part in reply]
            messages.append({"role": "assistant", "tool_calls": [call.model_dump() for call in calls]})
            for call in calls:
                result = await add(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})

    async def ask(goal, _thread_id):
        return "".join(await turn(goal, stream=False))

    async def stream(goal, _thread_id):
        return await turn(goal, stream=True)

    yield Contender(ask, stream)
