import pytest

from kernova_client import ToolDenied
from tests.support.model_server import call, then_report

FOLDED = "---\nname: deploy\ndescription: >\n  Ships the\n  café.\nmetadata: {a: 1}\n---\n\nStep one.\n"


@pytest.fixture
def settings():
    return {"built_in_tools": {"enabled": ["read_skill", "discover_skills", "discover_tools"]}}


@pytest.fixture
def save(daemon):
    def save(name, content):
        path = daemon.data_dir / "skills" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    return save


async def test_a_skill_is_listed_in_the_prompt_loaded_on_demand_and_followed_as_it_changes(app, model, save):
    model.default = then_report(call("read_skill", name="tea"))
    assert "no skill named `tea`" in (await app.ask("go")).answer
    for summary in ("Brewing.", "Steeping it."):
        save("tea.md", f"# Tea\n\n{summary}\n\nBoil water.")
        assert "Boil water." in (await app.ask("go")).answer
        prompt = model.requests[-1]["messages"][0]["content"]
        assert (f"- tea: {summary}" in prompt, "Boil" in prompt) == (True, False)
    await app.agent("a", tools=[]).ask("go")
    assert "- tea" not in str(model.requests[-1]["messages"][0])


@pytest.mark.parametrize(
    "content", [FOLDED, "\ufeff" + FOLDED.replace("\n", "\r\n")], ids=["clean", "windows"]
)
async def test_a_folder_has_front_matter_and_files_that_stay_inside_it(kernel, use, save, content):
    save("shipping/SKILL.md", content)
    save("shipping/notes/more.md", "More.")
    skill = await kernel.skills.read("deploy")
    assert (skill.description, skill.content, skill.files) == (
        "Ships the café.",
        "Step one.",
        ["notes/more.md"],
    )
    assert await use("read_skill", name="deploy", file="notes/more.md") == "More."
    with pytest.raises(ToolDenied):
        await kernel.skills.read("deploy", "../../kernova.pid")


async def test_a_broken_skill_says_why_and_spoils_no_other(kernel, use, save):
    save("colon.md", "---\nname: colon\ndescription: Use when: asked\n---\nText")
    save("latin.md", "café".encode("latin-1"))
    save("sound.md", "Making tea.")
    colon, latin, _ = (await kernel.skills.list()).items
    assert ("on line 3" in colon.problem, "not UTF-8" in latin.problem) == (True, True)
    assert await use("discover_skills") == [{"name": "sound", "description": "Making tea."}]


async def test_discovery_searches_what_is_on_offer(app, model):
    app.tool("send_mail", execute=print).tool("send_fax", execute=print)
    app.agent("a", tool_policy={"deny": ["*fax"]})
    model.default = then_report(call("discover_tools", query="Send"))
    assert (await app.ask("go")).answer == '[{"name":"send_mail","description":""}]'
