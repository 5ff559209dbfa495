"""How often the embedded model chooses rightly: the right tool, or none.

    scripts/python -m tests.benchmarks.tool_choice tuning|held_out [--threads N] [--arguments]

Tune on `tuning` alone. The labels of both sets are model-labelled. The menus are those that a real daemon offers,
and no tool is run.
"""

import argparse
import asyncio
import json
import os
import re
import time
from pathlib import Path

from kernova_client import Kernova, Message
from kernova_client.built_ins import AGENT_TOOLS, DEFAULT_BUILT_IN_TOOLS
from kernova_client.mock import mock_model
from kernova_client.protocol.messages import ToolCall
from kernova_client.protocol.models import OfferedTool
from kernovad.agents.catalog import built_in_assistant
from kernovad.config.models import LocalModelSettings, ModelSettings
from kernovad.models import ModelRequest
from kernovad.models.direct import DirectTransport
from kernovad.models.local.arguments import write_arguments
from kernovad.models.local.choice import choose_tool
from kernovad.models.local.hub import DEFAULT_CHAT_MODEL
from kernovad.models.local.llama import Llama
from kernovad.models.local.server import LocalServer

HERE = Path(__file__).parent
MODEL = f"local/{DEFAULT_CHAT_MODEL}"


async def offered(name, menu):
    """The tools that a daemon gives the menu's agent."""
    mock = mock_model()
    enabled = DEFAULT_BUILT_IN_TOOLS + AGENT_TOOLS * (menu["built_ins"] == "all")
    settings = {"models": {"default": mock}, "built_in_tools": {"enabled": enabled}}
    async with Kernova.create(ephemeral=True, **settings) as app:
        own = []
        for signature, description in menu["tools"].items():
            tool, *required = re.findall(r"\w+", signature)
            schema = {"properties": {name: {"type": "string"} for name in required}, "required": required}
            app.tool(tool, description=description, parameters=schema, execute=print)
            own.append(tool)
        if menu["built_ins"] != "all":
            app.agent(name, tools=own if menu["built_ins"] == "none" else None)
        await app.ask("Hello")
    return [OfferedTool(tool.name, tool.description, tool.parameters) for tool in mock.calls[0].tools]


async def load_menus():
    menus = json.loads((HERE / "menus.json").read_text())
    for name, menu in menus.items():
        menu["offered"] = await offered(name, menu)
    return menus


def request_for(case, menu):
    messages = [Message("user", case["goal"])]
    if "after" in case:
        name, result = case["after"]
        messages += [
            Message("assistant", "", [ToolCall("1", name, "{}")]),
            Message("tool", result, tool_call_id="1"),
        ]
    instructions = menu.get("instructions", built_in_assistant("").instructions)
    return ModelRequest(model=MODEL, messages=messages, tools=menu["offered"], instructions=instructions)


async def main(options):
    cases, menus = json.loads((HERE / f"{options.cases}.json").read_text()), await load_menus()
    print(", ".join(f"{name}: {len(menu['offered'])} tools" for name, menu in menus.items()))
    server = LocalServer(LocalModelSettings(threads=options.threads), os.environ, lambda notice: None)
    direct, right = DirectTransport(ModelSettings()), 0
    try:
        for case in cases:
            request, started = request_for(case, menus[case["menu"]]), time.monotonic()
            async with server.serving(DEFAULT_CHAT_MODEL) as endpoint:
                llama = Llama(direct, endpoint, MODEL)
                tool = await choose_tool(llama, request)
                chosen, seconds = tool and tool.name, time.monotonic() - started
                written = options.arguments and tool and await write_arguments(llama, request, tool)
            right += chosen == case["tool"]
            verdict = "right" if chosen == case["tool"] else "WRONG"
            arguments = " ".join(written.message.content.split()) if written else ""
            print(
                f"{verdict} {seconds:4.1f} s  {case['goal']} -> {chosen or 'no tool'} {arguments}", flush=True
            )
    finally:
        await direct.close()
        await server.close()
    print(f"{right} of {len(cases)}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", choices=["tuning", "held_out"])
parser.add_argument("--threads", type=int)
parser.add_argument("--arguments", action="store_true", help="also show the arguments that it writes")
asyncio.run(main(parser.parse_args()))
