"""Nothing in the baseline may be lost or narrowed, and the check can tell that from growth."""

import json
import shutil
from typing import Literal

import pytest

import kernova_client
from tests.compatibility import baseline, of_client, of_schemas, surface
from tests.compatibility.documented import Manual


@pytest.fixture(scope="module")
def today():
    return baseline.current()


def test_the_public_surface_has_lost_nothing(today):
    found = baseline.unrecorded(baseline.losses(today))
    assert not found, "\n".join(
        ["Mend these, or copy each to breaks.txt and explain it in CHANGELOG.md:", *found]
    )


def test_every_recorded_break_is_real(today):
    assert set(baseline.breaks()) <= set(baseline.losses(today))


def test_a_lost_or_closed_route_is_named(today):
    routes = {**today["routes"], "/healthz": ["takes GET", "takes HEAD", "open to admin"]}
    del routes["/v1/models"]
    before = baseline.losses(today)
    assert [each for each in baseline.losses(today | {"routes": routes}) if each not in before] == [
        "routes: /healthz has lost `open to anyone`",
        "routes: /v1/models is gone",
    ]


def test_only_what_the_manual_shows_is_promised(tmp_path):
    (tmp_path / "README.md").write_text(
        "`app.ask` takes `run_id`, and `retries`, which is 3. It is no secret."
    )
    ask = {
        "()": ["async", "gives Internal"],
        "runId": ["is str", 'default="x"'],
        "retries": ["default=3"],
        "secret": ["is str"],
    }
    whole = {"python Kernova.ask": ask, "python leaked": {"()": ["plain"]}}
    assert Manual(tmp_path).shown(whole) == {
        "python Kernova.ask": {"()": ["async"], "runId": ["is str"], "retries": ["default=3"]}
    }


def test_a_surface_is_read_back_as_it_was_written(schemas_today):
    assert surface.parse(surface.render(schemas_today)) == schemas_today


def losses(old, new):
    return list(surface.losses(old, new))


class Rpc:
    def __init__(self, document):
        self.types = document["components"]["schemas"]
        self.methods = document["methods"]
        self.enqueue = next(each for each in self.methods if each["name"] == "task.enqueue")
        self.params = {each["name"]: each for each in self.enqueue["params"]}
        self.retries = self.params["maxRetries"]["schema"]
        self.priorities = self.params["priority"]["schema"]["anyOf"]
        self.usage = self.types["Usage"]["properties"]

    def add_parameter(self, required):
        self.enqueue["params"].append({"name": "colour", "required": required, "schema": {"type": "string"}})


@pytest.fixture(scope="module")
def schemas_today():
    return of_schemas.surface(baseline.SCHEMAS)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda rpc: rpc.methods.remove(rpc.enqueue), "method task.enqueue is gone"),
        (lambda rpc: rpc.enqueue["params"].remove(rpc.params["key"]), "key is gone"),
        (lambda rpc: rpc.enqueue.update({"x-role": "worker"}), "has lost `open to user`"),
        (lambda rpc: rpc.add_parameter(True), "colour is new and required"),
        (lambda rpc: rpc.params["payload"].update(required=True), "has gained `!required`"),
        (lambda rpc: rpc.params["payload"]["schema"].update(type="object"), "can no longer be any"),
        (lambda rpc: rpc.priorities[0]["enum"].remove("low"), 'can no longer be "low"'),
        (lambda rpc: rpc.retries.update(maximum=2), "has gained `!integer maximum=2`"),
        (lambda rpc: rpc.retries.update(multipleOf=2), "has gained `!integer multipleOf=2`"),
        (lambda rpc: rpc.retries.update(default=4), "has lost `default=3`"),
        (lambda rpc: rpc.usage.pop("inputTokens"), "type Usage: inputTokens is gone"),
        (lambda rpc: rpc.types["Started"]["required"].clear(), "runId has lost `present`"),
        (
            lambda rpc: rpc.usage.update(inputTokens={"anyOf": [{"type": "integer"}, {"type": "null"}]}),
            "inputTokens has lost `not null`",
        ),
        (lambda rpc: rpc.add_parameter(False), None),
        (lambda rpc: rpc.params["handler"].update(required=False), None),
        (lambda rpc: rpc.priorities[0]["enum"].append("urgent"), None),
        (lambda rpc: rpc.priorities.append({"type": "string", "minLength": 1}), None),
        (lambda rpc: rpc.retries.update(minimum=-1), None),
        (lambda rpc: rpc.usage.update(joules={"type": "number"}), None),
    ],
)
def test_a_schema_may_only_grow(schemas_today, tmp_path, edit, expected):
    path = shutil.copytree(baseline.SCHEMAS, tmp_path / "schemas") / "openrpc.json"
    document = json.loads(path.read_text())
    edit(Rpc(document))
    path.write_text(json.dumps(document))
    found = losses(schemas_today, of_schemas.surface(path.parent))
    assert any(expected in each for each in found) if expected else found == []


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("settings.schema.json", '"thread_window"', '"window"', "thread_window is gone"),
        ("event.schema.json", '"causedBy"', '"cause"', "causedBy is gone"),
    ],
)
def test_every_file_of_schemas_is_checked(schemas_today, tmp_path, file, old, new, expected):
    path = shutil.copytree(baseline.SCHEMAS, tmp_path / "schemas") / file
    path.write_text(path.read_text().replace(old, new))
    assert any(expected in each for each in losses(schemas_today, of_schemas.surface(path.parent)))


def signature(source):
    scope = {"Literal": Literal, "__name__": __name__}
    exec(f"{source}: ...", scope)
    reader = of_client.Reader()
    reader.value("f", scope["f"])
    return reader.groups


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(b: int = 1, a: str | None = None) -> str", "a has lost `at 0`"),
        ("def f(a: str | None, *, b: int = 1) -> str", "b has lost `at 1`"),
        ("def f(a: str | None, /, b: int = 1) -> str", "a has gained `!positional`"),
        ("def f(a: str | None, c: int = 1) -> str", "b is gone"),
        ("def f(a: str, b: int = 1) -> str", "a can no longer be None"),
        ("def f(a: Literal['x'] | None, b: int = 1) -> str", "a can no longer be str"),
        ("def f(a: str | None, b: int) -> str", "b has gained `!required`"),
        ("def f(a: str | None, b: int = 2) -> str", "b has lost `default=1`"),
        ("def f(a: str | None, b: int = 1, *, c) -> str", "c is new and required"),
        ("def f(a: str | None, b: int = 1) -> str | None", "has lost `gives str`"),
        ("async def f(a: str | None, b: int = 1) -> str", "has lost `plain`"),
        ("def f(a: str | bytes | None = None, b: float = 1, c: int = 0) -> str", None),
    ],
)
def test_a_signature_may_only_grow(source, expected):
    found = losses(signature("def f(a: str | None, b: int = 1) -> str"), signature(source))
    assert any(expected in each for each in found) if expected else found == []


def test_a_lost_export_method_or_proxy_method_is_named(monkeypatch):
    before = of_client.surface()
    monkeypatch.setattr(kernova_client, "__all__", set(kernova_client.__all__) - {"mock_model"})
    monkeypatch.delattr(kernova_client.RunHandle, "cancel")
    monkeypatch.delattr(kernova_client.kernel.Runs, "retry")
    assert {
        "python mock_model is gone",
        "python RunHandle.cancel is gone",
        "python kernel.runs: retry is gone",
    } <= set(losses(before, of_client.surface()))
