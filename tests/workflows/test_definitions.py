import json

import pytest

from kernova_client import InvalidParams, NotFound
from kernova_client.workflows import workflow
from tests.support.daemons import cli
from tests.support.steps import condition, echo, step

REFUSED = [
    ([echo("a"), echo("b") | {"next": "z"}], "Step `b`: it leads to `z`, which is not a step"),
    ([condition("a", 1, "z")], "Step `a`: it leads to `z`"),
    (
        [condition("a", 1, [echo("b") | {"next": "c"}]), echo("c")],
        "Step `b`: it leads to `c`, which is in another",
    ),
    ([echo("a"), echo("a")], "Step `a`: two steps have this id"),
    ([echo("a"), step("b", "parallel", branches=[echo("a")])], "Step `a`: two steps have this id"),
    ([echo("a"), step("b", "sleep")], "Step `b`: there is no type `sleep`. The types are tool, "),
    ([condition("a", 1, [step("b", "sleep")])], "Step `b`: there is no type"),
    ([{"id": "a"}], "Step `a`: give it a `type` or an `action`"),
    ([echo("a"), {"action": "echo"}], "Step number 2 must be an object with an `id`"),
    ([step("a", "parallel", branches=[["b"]])], "Step number 1 in `a` must be"),
    ([step("a", "tool", tool="echo")], "Step `a`: .*unknown field `tool`.*takes tool_id, input"),
    ([step("a", "delay", delay_ms="1 day")], "Step `a`: Text here must be one reference.*delayMs"),
    ([step("a", "delay", delay_ms=-1)], "Step `a`: .*delayMs"),
    ([step("a", "agent", agent_id="x")], "Step `a`: It needs a `goal`"),
    ([step("a", "tool", tool_id="{{input.tool}}")], "Step `a`: A name cannot hold a reference"),
    ([echo("a") | {"on_failure": "ignore"}], "Step `a`: .*'ignore'"),
    ([echo("a") | {"on_failure": "stop", "onFailure": "retry"}], "Step `a`: a key is given in two spellings"),
    ([echo("a") | {"next": "b"}, echo("b") | {"next": "a"}], "Step `b`: .*circle.*a → b → a"),
    ([echo("a", x="{{steps.z.output}}")], "Step `a`: .*there is no step `z`"),
    ([echo("a"), echo("b", x="{{steps.a.url}}")], "Step `b`: .*only `output`"),
    ([condition("a", 1, [echo("b", x="{{ 1 + 1 }}")])], "Step `b`: .*is not a reference"),
    ([], "A workflow needs at least one step"),
]


async def test_a_faulty_workflow_is_refused_naming_the_step_and_the_old_one_stays(app, seen):
    app.workflow({"id": "flow", "steps": [echo("good", version=1)]})
    for steps, message in REFUSED:
        with pytest.raises(InvalidParams, match=f"The workflow `flow`: {message}"):
            await app.workflow({"id": "flow", "steps": steps}).ready()
    assert (await app.run_workflow("flow")).output == {"version": 1}


async def test_a_mistake_that_the_client_can_see_raises_at_once(app):
    for definition in ({"steps": []}, {"id": "a", "step": []}, {"id": "a", "steps": [print]}, 7):
        with pytest.raises(InvalidParams):
            app.workflow(definition)


async def test_a_script_that_restarts_defines_the_same_workflow(app, kernel):
    for _ in range(2):
        await app.add(workflow("Nightly Report", [echo("a")], id="nightly")).ready()
    assert [event.type for event in (await kernel.events.list(pattern="workflow.*")).items] == [
        "workflow.created"
    ]
    await kernel.workflows.remove("Nightly Report")
    with pytest.raises(NotFound, match="no workflow named `nightly`"):
        await app.run_workflow("nightly")


async def test_a_key_gives_the_first_run_and_another_owner_cannot_see_it(app, define, kernel, seen):
    id = define([echo("a")])
    first, again = [await app.run_workflow(id, key="k", owner="a") for _ in range(2)]
    assert (first, len(seen)) == (again, 1)
    with pytest.raises(NotFound):
        await kernel.workflows.get(first.id, owner="b")


TOML = """\
[[steps]]
id = "sum"
type = "tool"
config = { tool_id = "math-eval", input = { expression = "{{input.n}} * 2" } }

[[steps]]
id = "größe"
action = "echo"
input = { text = "= {{previous.result?}}" }
"""


async def test_the_command_defines_runs_and_shows(app, daemon, seen, tmp_path):
    await app.ready()
    url = ("--url", daemon.url)
    (tmp_path / "double.toml").write_bytes(b"\xef\xbb\xbf" + TOML.replace("\n", "\r\n").encode())
    code, out, _ = await cli("workflows", "run", "double.toml", "--input", '{"n": 21}', "--json", *url)
    instance = json.loads(out)
    assert (code, instance["workflowId"], instance["workflowStatus"]) == (0, "double", "completed")
    assert "42" in json.dumps(instance["steps"][0]["output"])
    assert "größe" in (await cli("workflows", "show", instance["id"], *url))[1]

    (tmp_path / "broken.json").write_text('{"name": "b", "steps": [{"id": "a", "action": "fail"}]}')
    assert (await cli("workflows", "define", "broken.json", *url))[:2] == (0, "Defined b.\n")
    code, out, _ = await cli("workflows", "run", "b", *url)
    assert (code, "it broke" in out) == (1, True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'{"steps": [\n{"id": "a",}]}', "line 2"),
        ("a.toml", 'id = "é"'.encode("cp1252"), "a.toml is not UTF-8"),
        ("a.json", b'{"steps": [{"id": "a", "type": "x"}]}', "a.json: Step `a`: there is no type `x`"),
    ],
)
async def test_the_command_names_the_fault_in_a_file(daemon, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    code, _, err = await cli("workflows", "define", name, "--url", daemon.url)
    assert (code, message in err) == (2, True), err
