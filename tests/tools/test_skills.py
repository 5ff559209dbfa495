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
    save("bracket.md", "---\nname: bracket\ntags: a: b\n---\nText")
    save("picture.md", b"\x89PNG\r\n\x1a\n\0")
    save("sound.md", "Making tea.")
    save("twin.md", "---\nname: sound\n---\nMaking coffee.")
    bracket, picture, _, twin = (await kernel.skills.list()).items
    assert "on line 3" in bracket.problem and "binary" in picture.problem
    assert "sound.md has the same name" in twin.problem
    assert await use("discover_skills") == [{"name": "sound", "description": "Making tea."}]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Use when: asked", "Use when: asked"),
        ("Closes issue #4, in C#", "Closes issue #4, in C#"),
        ("[beta] It's `new`:\n  and long", "[beta] It's `new`: and long"),
        ('"Quoted: yes"', "Quoted: yes"),
        ('"Done" means tested', '"Done" means tested'),
        ("Don’t go to the café", "Don’t go to the café"),  # noqa: RUF001
    ],
)
async def test_a_description_is_read_as_prose(kernel, save, typed, meant):
    save("a.md", f"---\ndescription: {typed}\nname: a\n---\nText".encode("cp1252"))
    assert [skill.description for skill in (await kernel.skills.list()).items] == [meant]


async def test_skills_are_found_in_any_case_and_in_category_folders(kernel, save):
    for path in ("tea/skill.md", "tea/notes.md", "ops/deploy/SKILL.md", "ops/backup.md", "ops/README.md"):
        save(path, "Text")
    assert [skill.name for skill in (await kernel.skills.list()).items] == ["backup", "deploy", "tea"]


async def test_discovery_searches_what_is_on_offer(app, model):
    app.tool("send_mail", execute=print).tool("send_fax", execute=print)
    app.agent("a", tool_policy={"deny": ["*fax"]})
    model.default = then_report(call("discover_tools", query="Send"))
    assert (await app.ask("go")).answer == '[{"name":"send_mail","description":""}]'
