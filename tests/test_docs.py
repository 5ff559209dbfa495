"""The manual's links lead somewhere, and its complete examples run."""

import re

import pytest

from tests.support.daemons import ROOT, cli, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNER = """
import ast, asyncio, inspect, sys
result = eval(compile(sys.stdin.read(), "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT))
if inspect.iscoroutine(result):
    asyncio.run(result)
"""


def examples():
    """A block that makes its own app, and does not serve for ever, is complete."""
    for page in PAGES:
        for number, block in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)):
            if (
                "Kernova.create(" in block
                and "import" in block
                and ".serve(" not in block
                and "url=" not in block
            ):
                yield pytest.param(block, id=f"{page.stem}-{number}")


@pytest.mark.parametrize("source", list(examples()))
async def test_an_example_runs(model, source):
    try:
        code, _, err = await python("-c", RUNNER, stdin=source.encode())
    finally:
        await cli("stop")
    assert (code, "Traceback" in err) == (0, False), err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings_that_exist(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
