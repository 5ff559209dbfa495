import subprocess

import pytest

from kernova_client import NotFound
from kernovad.tools.made.recipes import shell_command
from tests.support.model_server import call, then_report
from tests.support.waiting import pending_approval

ENABLED = ["create_tool", "shell-exec", "code-eval", "http-fetch"]
HOSTILE = """a; touch x $(touch x) `touch x` '"; touch x #  * \\"""


@pytest.fixture
def settings():
    return {
        "built_in_tools": {
            "enabled": ENABLED,
            "allow_shell": True,
            "http_fetch": {"allow_private_network": True, "allow_hosts": ["127.0.0.1"]},
        }
    }


@pytest.fixture
async def make(app, use, need):
    need("bwrap")
    app.on_approval(lambda approval: "approve" if approval.tool == "create_tool" else None)
    return lambda tool, kind, code, **more: use(
        "create_tool", name=tool, description="", kind=kind, code=code, **more
    )


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("{{v}}", "@"),
        ('"<{{v}}>"', "<@>"),
        ("'<{{ v }}>'", "<@>"),
        ('"it\'s {{v}}"', "it's @"),
        ("'\\'{{v}}", "\\@"),
    ],
)
def test_an_argument_is_one_literal_word_however_its_placeholder_is_quoted(word, printed, tmp_path):
    ended = subprocess.run(
        shell_command(f"printf '[%s]' {word}", {"v": HOSTILE}), capture_output=True, text=True
    )
    assert (ended.stdout, (tmp_path / "x").exists()) == (f"[{printed.replace('@', HOSTILE)}]", False)


async def test_an_agent_makes_a_tool_after_approval_and_calls_it_in_the_same_run(
    app, kernel, model, workspace, need
):
    need("bwrap")
    model.default = then_report(None)
    model.script(
        call("create_tool", name="say", description="Say it.", kind="shell", code="printf '[%s]' {{text}}"),
        call("say", text="a; touch x"),
    )
    handle = await app.submit("go")
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    assert '"stdout":"[a; touch x]"' in (await handle.result()).answer
    assert not (workspace / "x").exists()
    assert ["'say'" in str(request["tools"]) for request in model.requests] == [False, True, True]


@pytest.mark.parametrize(
    ("kind", "program", "code"),
    [
        ("python", "python3", "print('noise')\nreturn {'n': params['n'] * 2}"),
        ("javascript", "node", "console.log('noise'); return {n: await params.n * 2}"),
    ],
)
async def test_code_gets_its_parameters_and_returns_json(make, use, need, kind, program, code):
    need(program)
    await make("double", kind, code)
    assert await use("double", n=21) == {"n": 42}
    await make("double", kind, "return missing")
    assert "missing" in await use("double")


async def test_an_http_tool_escapes_its_arguments(make, use, site):
    await make("post", "http", site.url + "/items/{{id}}?v=1", method="POST")
    assert (await use("post", id="a/b?c", note='"'))["body"] == "hello"
    assert site.requests == [("POST", "/items/a%2Fb%3Fc?v=1", '{"note":"\\""}')]
    assert (await use("post", id="..")).startswith("invalid_arguments")


async def test_bad_recipes_are_refused(app, make):
    app.tool("mine", execute=lambda: None)
    for name in ("mine", "file-read", "git__status"):
        assert "taken or reserved" in await make(name, "shell", "true")
    assert "no placeholder in its host" in await make("t", "http", "http://{{host}}/")
    assert "not a valid JSON Schema" in await make("t", "shell", "true", parameters={"type": 5})
    assert "`x` is not among" in await make("t", "shell", "echo {{x}}", parameters={"type": "object"})


async def test_the_model_sees_how_a_made_commands_long_output_ends(app, make, model):
    await make("check", "shell", "yes passed | head -20000; echo FAILED")
    model.default = then_report(call("check"))
    assert "FAILED" in (await app.ask("Check")).answer


async def test_a_made_tool_is_stored_for_its_owner_alone_until_removed(daemon, kernel, make, use):
    await make("hi", "shell", "echo hi", owner="ann")
    await daemon.restart()
    assert (await use("hi", owner="ann"))["stdout"] == "hi\n"
    with pytest.raises(NotFound):
        await use("hi", owner="bob")
    await kernel.tools.remove("hi", owner="ann")
    with pytest.raises(NotFound):
        await use("hi", owner="ann")


async def test_a_made_tool_has_no_more_rights_than_its_built_in(app, daemon, kernel, model, make, use, site):
    await make("hi", "shell", "echo hi")
    await make("get", "http", site.url)
    model.default = then_report(call("create_tool", name="t", description="", kind="shell", code="true"))
    assert "needs `shell-exec`" in (await app.agent("a", tools=["create_tool"]).ask("go")).answer
    assert "'hi'" not in str(model.requests[0]["tools"])

    daemon.settings["built_in_tools"] = {"enabled": ENABLED}
    await daemon.restart()
    assert "not a public address" in await use("get")
    assert next(tool for tool in (await kernel.tools.list()).items if tool.name == "hi").requires_approval

    daemon.settings |= {"built_in_tools": {}, "tool_policy": {"deny": ["http-fetch"]}}
    await daemon.restart()
    assert "policy does not allow" in await use("get")
    with pytest.raises(NotFound):
        await use("hi")
