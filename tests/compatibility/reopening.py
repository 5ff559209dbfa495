"""Opening a stored folder on a frozen clock, and finishing its work as its owner would."""

import asyncio
import contextlib
import json
import os
import re
import types
from unittest import mock

import aiohttp

from kernova_client import Kernova
from kernovad import clock
from tests.compatibility import dump
from tests.compatibility.office import APP, HOOK_SECRET, Office
from tests.support.daemons import InProcessDaemon
from tests.support.model_server import ModelServer
from tests.support.raw import RawClient
from tests.support.waiting import eventually

ROOT = "<root>"
"""Stands in the stored files for the folder that they are unpacked into."""
FROZEN_AT_MS = 1_893_920_400_000
UNFINISHED_EDIT = "half written"
REFUSED_TEXT = "The embedder cannot read that scrawl."
# Past every delay, and short of every time limit.
_LATER_MS = 40_000
_UNFINISHED = ("pending", "running", "waiting")
_NEW_ID = re.compile(r"\b([a-z]+)_[0-9a-f]{25}\b")


@contextlib.asynccontextmanager
async def frozen_world(office):
    """A clock that moves only by `clock.jump`, and an environment that holds nothing but the office's model."""
    stopped = types.SimpleNamespace(time_ns=lambda: FROZEN_AT_MS * 1_000_000)
    async with ModelServer() as model:
        model.default = office.reply
        environment = {"PATH": os.defpath, "OPENAI_BASE_URL": model.url}
        with mock.patch.object(clock, "time", stopped), mock.patch.dict(os.environ, environment, clear=True):
            yield model


def unpack(stored, root):
    for path in filter(lambda path: path.is_file(), stored.rglob("*")):
        copy, text = root / path.relative_to(stored), path.read_text("utf-8").replace(ROOT, str(root))
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sql":
            dump.load(copy.with_suffix(".db"), text)
        else:
            write_at_frozen_time(copy, text)


def write_at_frozen_time(path, text):
    """A watcher knows a file by its size and its time."""
    path.write_text(text, "utf-8")
    os.utime(path, (0, 0))


async def reopen(stored, root):
    """What the daemon says of the folder's records, and how each unfinished run ends."""
    unpack(stored, root)
    expected, office = json.loads((root / "expected.json").read_text()), Office(is_making=False)
    async with frozen_world(office) as model, InProcessDaemon(root / "data", {}) as daemon:
        async with RawClient(daemon.data_dir) as raw:
            answers = [await raw.call(method, **params) for method, params, _ in expected["records"]]
            await _use_secrets((await raw.call("gateway.status"))["url"], expected["token"])
        async with Kernova.create(url=daemon.url, name=APP) as app:
            endings = await _finish(app, office, list(expected["runs"]))
            status = await app.get_kernel().daemon.status()
        problems = [
            each for each in status.problems if UNFINISHED_EDIT not in each and REFUSED_TEXT not in each
        ]
        assert problems + model.violations == []
    return {"records": answers, "runs": endings, "effects": sorted(office.effects)}


async def _use_secrets(gateway, token):
    async with aiohttp.ClientSession(gateway, raise_for_status=True) as http:
        await http.get("/v1/models", headers={"Authorization": f"Bearer {token}"})
        await http.post("/hooks/hook", data="Hello", headers={"Authorization": f"Bearer {HOOK_SECRET}"})


async def _finish(app, office, run_ids):
    kernel = app.get_kernel()
    office.serve(app)
    office.serve_rarely(app)
    app.on_approval(lambda _approval: "approve")
    await kernel.runs.release(all=True)
    await kernel.queue.dismiss(name="file")
    await kernel.events.publish("parcel.arrived", {"parcel": 7})
    for process in (await kernel.processes.list(ended=False)).items:
        await kernel.processes.resume(process.id)
    repeated = asyncio.create_task(office.run_with_middleware(app))

    # Once, so that what happens does not depend on how fast this machine is.
    clock.jump(_LATER_MS)

    async def all_have_ended():
        return not any((await kernel.daemon.status()).runs.values())

    try:
        await eventually(all_have_ended)
    except TimeoutError:
        left = [run for status in _UNFINISHED for run in (await kernel.runs.list(status=status)).items]
        raise AssertionError([(run.run_id, run.kind, run.status, run.waiting_on) for run in left]) from None
    await repeated
    runs = [await kernel.runs.get(run_id) for run_id in run_ids]
    return {run.run_id: [run.kind, run.status, _outcome(run)] for run in runs}


def _outcome(run):
    # What the daemon's own chores count depends on the order in which they happen to run.
    if "." in run.kind and not run.error:
        return None
    return json.loads(_NEW_ID.sub(r"\1_*", json.dumps(run.error.message if run.error else run.output)))


def missing(expected, found, path=""):
    """Where `found` lacks or contradicts what was expected. It may have more fields."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            yield from (
                missing(value, found[key], f"{path}.{key}") if key in found else [f"{path}.{key} is gone"]
            )
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for place, pair in enumerate(zip(expected, found, strict=True)):
            yield from missing(*pair, f"{path}[{place}]")
    elif expected != found:
        yield f"{path} was {expected!r}, and is {found!r}"
