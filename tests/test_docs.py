"""The manual's links work, and its examples print what it says: see docs/how-to/contributing.md."""

import asyncio
import json
import re
import signal
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from aiohttp import ClientSession, web

import kernova_client
from kernova_client import Kernova
from tests.support.daemons import ROOT, InProcessDaemon, cli
from tests.support.model_server import call, then_report
from tests.support.projects import Dev, write
from tests.support.waiting import eventually

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
ANSWER = "<the model's answer>"
REMOTE_URL = re.compile(r'wss?://[^"]+')


class Example(NamedTuple):
    name: str
    source: str
    output: str


EXAMPLES = [
    Example(f"{page.stem}-{number}", *block)
    for page in PAGES
    for number, block in enumerate(BLOCK.findall(page.read_text()))
]
PROGRAMS = [example for example in EXAMPLES if "Kernova.create(" in example.source]


def answer(request):
    """The scripted model says the placeholder itself, unless it is asked for a plan."""
    is_planning = '"steps"' in str(request["messages"][0]["content"])
    return json.dumps({"steps": [{"description": "Back up"}]}) if is_planning else ANSWER


def matches(expected, printed):
    lines = (
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r" *\n"
        for line in expected.splitlines()
    )
    return re.fullmatch("".join(lines), printed) is not None


def handles_sigterm(pid):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1


async def run(source):
    Path("example.py").write_text(source)
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "example.py", stdout=pipe, stderr=pipe)
    try:
        if ".serve(" in source:
            await eventually(lambda: process.returncode is not None or handles_sigterm(process.pid))
            if process.returncode is None:
                process.terminate()
        out, err = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    assert (process.returncode, b"Traceback" in err) == (0, False), err.decode()
    return out.decode()


async def check(example, model):
    try:
        printed = await run(example.source)
    finally:
        if Path("kernova-data").exists():
            await cli("stop")
    assert matches(example.output, printed), f"The example printed:\n{printed}"
    assert ANSWER in example.output or not model.requests, f"The output must show {ANSWER}."


def test_every_example_compiles_as_a_file():
    assert len(EXAMPLES) == sum(page.read_text().count("```python") for page in PAGES)
    for example in EXAMPLES:
        compile(example.source, example.name, "exec")


def test_the_python_reference_has_every_export_method_and_option():
    page = (ROOT / "docs/reference/python.md").read_text()
    sections = dict(re.findall(r"^### (\S+)\n(.*?)(?=^###? |\Z)", page, re.DOTALL | re.MULTILINE))
    errors = page.partition("\n## Exceptions\n")[2].partition("###")[0]
    assert [
        name for name in kernova_client.__all__ if name not in sections and f"`{name}`" not in errors
    ] == []
    assert all(
        f"def {name}(" in sections["Kernova"] for name in dir(Kernova) if name[0] != "_" and name != "name"
    )
    assert all(
        f"| `{name}` |" in sections["AskOptions"] for name in kernova_client.AskOptions.__annotations__
    )
    assert "| `run_id` |" in sections["RunHandle"]
    assert "| `retry(" in sections["kernel.runs"]


@pytest.mark.parametrize("example", PROGRAMS, ids=lambda example: example.name)
async def test_a_program_prints_what_its_page_says(model, monkeypatch, tmp_path, example):
    model.default = answer
    if not REMOTE_URL.search(example.source):
        await check(example, model)
        return
    async with InProcessDaemon(tmp_path / "remote", {"gateway": {"port": 0}}) as remote:
        async with Kernova.create(url=remote.url) as admin:
            gateway = admin.get_kernel().gateway
            monkeypatch.setenv("AGENTS_TOKEN", (await gateway.create_token(role="admin")).token)
            url = (await gateway.status()).url.replace("http", "ws", 1)
        await check(example._replace(source=REMOTE_URL.sub(url, example.source)), model)


async def test_the_project_tutorials_files_turn_an_alert_into_one_approved_restart(model, tmp_path):
    page, project = (ROOT / "docs/tutorials/project.md").read_text(), tmp_path / "on-call"
    for source, _ in BLOCK.findall(page):
        write(project, re.match(r"# (\S+)", source)[1], source)
    path, alert = re.search(r"curl \S+(/hooks/\w+).*?-d '(.*?)'", page, re.DOTALL).groups()
    model.default = then_report(call("restart_service", service="api"))
    async with Dev(project, tmp_path / "data") as dev, ClientSession(raise_for_status=True) as http:
        await dev.start()
        await dev.shows("schedules: morning-check")
        await http.post(dev.gateway + path, json=json.loads(alert))
        await dev.shows("Goal: Restart the service api")
        command = await dev.shows(r"kernova (approvals approve \w+) ")
        await cli(*command[1].split(), "--url", dev.url)
        await dev.shows("Response: api has been restarted")
    assert (project / "restarts.log").read_text() == "api\n"


@pytest.mark.parametrize("output", [PROGRAMS[0].output, "...\n"], ids=["as written", "accepting anything"])
async def test_the_check_fails_when_every_ask_fails(model, output):
    model.default = lambda _: web.json_response({"error": {"message": "Out of order."}}, status=400)
    with pytest.raises(AssertionError, match=r"The example printed|must show|Out of order"):
        await check(PROGRAMS[0]._replace(output=output), model)
    assert model.requests


@pytest.mark.parametrize(
    ("expected", "printed", "verdict"),
    [
        ("", "", True),
        ("", "a\n", False),
        ("a\n", "a\nb\n", False),
        ("a.\n", "ab\n", False),
        ("... tokens\n", "15 tokens\n", True),
        ("... tokens\n", "error\n15 tokens\n", False),
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
    ],
)
def test_only_an_ellipsis_matches_loosely(expected, printed, verdict):
    assert matches(expected, printed) is verdict


def test_the_index_links_every_page():
    index = ROOT / "docs/README.md"
    linked = {index.parent / path for path in re.findall(r"\]\(([^)#]+)", index.read_text())}
    assert set(index.parent.rglob("*.md")) - linked == {index}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings_that_exist(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
