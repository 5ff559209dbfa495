import json

import aiohttp
import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from kernova_client import Context, Kernova, Middleware
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


class Collector:
    def __init__(self):
        self.bodies, self.spans, self.headers = [], [], None
        self.status = 200

    async def take(self, request):
        if self.status == 200:
            self.bodies.append(await request.read())
            self.headers = request.headers
            for resource in ExportTraceServiceRequest.FromString(self.bodies[-1]).resource_spans:
                self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return web.Response(status=self.status)

    async def named(self, name, count=1):
        await eventually(lambda: sum(span.name == name for span in self.spans) >= count)
        return [span for span in self.spans if span.name == name]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


@pytest.fixture
async def collector():
    made, server = Collector(), web.Application()
    server.router.add_post("/v1/traces", made.take)
    runner = web.AppRunner(server, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    made.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield made
    await runner.cleanup()


@pytest.fixture
def record_content():
    return False


@pytest.fixture
def settings(collector, record_content):
    telemetry = {
        "otlp_endpoint": collector.url,
        "otlp_headers": {"x-key": "k"},
        "record_content": record_content,
    }
    return {"telemetry": telemetry, "gateway": {"port": 0}}


async def test_an_ask_is_one_trace_by_the_genai_conventions_with_no_prompt_text(app, model, collector):
    @app.tool
    async def look_up(word: str, context: Context) -> str:
        await context.use_tool("math-eval", {"expression": "1 + 1"})
        raise ValueError(f"No {word}")

    model.default = then_report(call("look_up", word="MARKER"))
    app.agent("clerk", instructions="MARKER")
    result = await app.ask("Find MARKER", thread_id="desk")
    (agent,) = await collector.named("invoke_agent clerk")
    first, second = await collector.named("chat scripted", 2)
    (tool,) = await collector.named("execute_tool look_up")
    await collector.named("execute_tool math-eval")

    assert {span.trace_id for span in collector.spans} == {agent.trace_id}
    assert {span.parent_span_id for span in collector.spans} <= {
        b"",
        *(span.span_id for span in collector.spans),
    }
    assert {first.parent_span_id, second.parent_span_id, tool.parent_span_id} == {agent.span_id}
    starts = [span.start_time_unix_nano for span in (agent, first, tool, second)]
    assert starts == sorted(starts)
    assert attributes(agent).items() >= {
        ("gen_ai.operation.name", "invoke_agent"),
        ("gen_ai.provider.name", "openai"),
        ("gen_ai.conversation.id", "desk"),
        ("gen_ai.usage.input_tokens", 20),
        ("kernova.run.id", result.run_id),
    }
    assert (attributes(first)["gen_ai.usage.output_tokens"], first.kind) == (5, first.SPAN_KIND_CLIENT)
    assert (attributes(tool)["error.type"], tool.status.code) == (
        "handler_failed",
        tool.status.STATUS_CODE_ERROR,
    )
    assert "MARKER" in result.answer
    assert not any(b"MARKER" in body for body in collector.bodies)
    assert collector.headers["x-key"] == "k"


@pytest.mark.parametrize("record_content", [True])
async def test_content_is_recorded_when_asked_for(app, collector):
    await app.ask("Hello")
    (agent,) = await collector.named("invoke_agent assistant")
    assert json.loads(attributes(agent)["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "Hello"}]}
    ]
    assert json.loads(attributes(agent)["gen_ai.output.messages"])[0]["parts"][0]["content"] == "ok"


async def test_a_failure_and_its_retry_are_two_spans_of_one_trace(app, kernel, model, collector):
    model.script(web.json_response({"error": {"message": "No."}}, status=401))
    run_id = (await app.ask("Hello")).run_id
    await collector.named("chat scripted")
    await kernel.runs.retry(run_id)
    failed, retried = await collector.named("invoke_agent assistant", 2)
    chats = await collector.named("chat scripted", 2)
    assert [span.parent_span_id for span in chats] == [failed.span_id, retried.span_id]
    assert (failed.trace_id, failed.span_id != retried.span_id) == (retried.trace_id, True)
    assert ["error.type" in attributes(span) for span in (failed, retried, *chats)] == [
        True,
        False,
        True,
        False,
    ]


async def test_spans_wait_out_a_collectors_outage_and_a_restart(daemon, app, kernel, collector):
    async def problems():
        return (await kernel.daemon.status()).problems

    collector.status = 401
    assert (await app.ask("One")).success
    assert "collector" in (await eventually(problems))[0]
    await daemon.stop()
    collector.status = 200
    await daemon.start()
    await app.ask("Two")
    # A stop sends what is left.
    await daemon.stop()
    assert [span.name for span in collector.spans].count("invoke_agent assistant") == 2


async def test_a_trace_survives_kill_9(process, collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    await process.start()
    async with Kernova.create(url=process.url) as app:
        collector.status = 401
        await app.ask("Hello")
        await process.kill()
        collector.status = 200
        await process.start()
        await collector.named("invoke_agent assistant")


async def test_metrics_count_what_the_log_holds_and_need_a_token(app, kernel, model):
    model.script(call("math-eval", expression="1 + 1"), call('made"up\n'), "Two")
    await app.ask("Add")
    await app.enqueue("nobody", {})
    app.task("mail", lambda _: None)
    await kernel.runs.wait(await app.enqueue("mail", {}))
    url, token = (await kernel.gateway.status()).url, (await kernel.gateway.create_token(role="admin")).token

    async def scrape():
        async with http.get(f"{url}/metrics", headers={"Authorization": f"Bearer {token}"}) as response:
            families = text_string_to_metric_families(await response.text())
        return {
            (each.name, *each.labels.values()): each.value for family in families for each in family.samples
        }

    async with aiohttp.ClientSession() as http:
        async with http.get(f"{url}/metrics") as refused:
            assert refused.status == 401
        assert (await scrape()).items() >= {
            (("kernova_runs_total", "ask", "assistant", "completed"), 1),
            (("kernova_tool_calls_total", "ok", "math-eval"), 1),
            (("kernova_tool_calls_total", "not_found", "unknown"), 1),
            (("kernova_model_tokens_total", "openai/scripted", "input"), 30),
            (("kernova_model_call_duration_seconds_count", "openai/scripted"), 3),
            (("kernova_runs_unfinished", "pending"), 1),
            (("kernova_runs_total", "task", "mail", "completed"), 1),
            (("kernova_healthy",), 0),
        }
        await app.ask("Again")
        assert (await scrape())["kernova_runs_total", "ask", "assistant", "completed"] == 2


async def test_a_model_call_through_middleware_is_one_span(app, collector):
    await app.ask("Hello", middleware=[Middleware()])
    await collector.named("invoke_agent assistant")
    assert len(await collector.named("chat scripted")) == 1
