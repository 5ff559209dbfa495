"""The model that drives the shop's agent. What it does with a job depends on the job's kind."""

import asyncio
import json
import random
import re
from datetime import UTC, datetime

from tests.campaign.ledger import now
from tests.campaign.shop import PROMISE, answer_to, job_in, kind_of
from tests.support.model_server import Chunks, call, calls, goal_of, tool_results

_REMINDER_MS = 1500
_IS_DUE = "[The time has come"


async def reply(request):
    await _pause()
    goal = _goal(request)
    job = job_in(goal)
    if job is None or not request.get("tools"):
        return "Noted."
    return _BY_KIND.get(kind_of(job), _use_tools)(request, job, goal)


def _goal(request):
    """A message with an image is a list of parts, and its files come after the job's name."""
    said = next(each["content"] for each in request["messages"] if each["role"] == "user")
    has_files = not isinstance(said, str) or "[The attached file" in said
    return json.dumps(said) if has_files else goal_of(request)


def _use_tools(request, job, _goal):
    if results := tool_results(request):
        return answer_to(job, results[0])
    wanted = {
        "ask": [("charge", {"job": job}), ("lookup", {"job": job}), ("remember", {"content": job})],
        "approved": [("refund", {"job": job})],
        "denied": [("refund", {"job": job})],
        "workflow": [("lookup", {"job": job})],
    }
    return calls(*wanted.get(kind_of(job), [("charge", {"job": job})]))


def _list_files(request, job, _goal):
    """It has a tool send one more file, and then says which it has been shown."""
    if not any(each["role"] == "assistant" for each in request["messages"]):
        return call("scan", job=job)
    shown = re.findall(r"serial-\w+|(?<=;base64,)[\w+/=]+", json.dumps(request["messages"]))
    return answer_to(job, " ".join(sorted(shown)))


def _write_slowly(request, job, _goal):
    """A call that is made again may repeat the text so far, or may differ from it."""
    if not (results := tool_results(request)):
        return calls(("track", {"job": job}), ("charge", {"job": job}), text="One moment.")
    words = [
        "Well",
        random.choice([", yes. ", ", then. "]),
        *re.findall(r"\S+ ?", answer_to(job, results[-1])),
    ]
    if not request.get("stream"):
        return "".join(words)
    return Chunks(*(each for word in words for each in (word, _pause)))


def _quote(request, job, _goal):
    """Its call suits the version of the tool that it was shown, and no older one."""
    if results := tool_results(request):
        return answer_to(job, results[0])
    (tool,) = (each["function"] for each in request["tools"] if each["function"]["name"] == "quote")
    return call("quote", job=job, release=tool["parameters"]["properties"]["release"]["maximum"])


def _remind(request, job, goal):
    """If the time has passed before the tool runs, as after a crash, it tries again with longer notice."""
    if goal.startswith(_IS_DUE):
        return _use_tools(request, job, goal)
    results = tool_results(request)
    if results and "already passed" not in results[-1]:
        return f"{PROMISE} {job}."
    due = now() + _REMINDER_MS * 2 ** len(results)
    at = datetime.fromtimestamp(due / 1000, UTC).isoformat()
    return call("schedule", action="create", goal=f"{job} at {due}", at=at)


def _pause():
    return asyncio.sleep(random.uniform(0, 0.02))


_BY_KIND = {
    "attached": _list_files,
    "scanned": _list_files,
    "followed": _write_slowly,
    "quoted": _quote,
    "reminder": _remind,
}
