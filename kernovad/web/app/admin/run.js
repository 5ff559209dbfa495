// One run: what it was asked, what it gave, and the timeline of its steps.

/** @import { Kernova } from "../../kernova.js" */
/** @import { Run } from "../../protocol.js" */
/** @import { Screen } from "../routes.js" */
import { newId } from "../../kernova.js";
import { box, coalesced, fill, h, poll } from "../dom.js";
import { cost, duration, joined, readable, when } from "../format.js";
import { renderMarkdown } from "../markdown/blocks.js";
import { href } from "../routes.js";
import { badge, button, code, disclosure, paged, withCommands } from "../widgets.js";
import { figure, page } from "./page.js";
import { Timeline } from "./timeline.js";

const POLL_MS = 2000;
const PAGE = 25;

/** @param {Run} run */
export function runRow(run) {
  const about =
    run.input?.goal ?? readable(run.input?.payload ?? run.input?.input ?? run.input?.arguments ?? "");
  return h(
    "a",
    { className: "run", href: href("runs", run.runId) },
    badge(run.status),
    box("what", h("strong", {}, run.name), h("span", {}, String(about).slice(0, 200) || run.kind)),
    h(
      "span",
      { className: "meta" },
      joined(cost(run.usage), run.endedAt && duration(run.createdAt, run.endedAt)),
    ),
    h("time", { className: "meta", dateTime: run.createdAt }, when(run.createdAt)),
  );
}

/** @param {Screen} screen */
export async function runScreen({ client, signal, id: runId }) {
  const [overview, actions, children] = [box("stack"), box("controls"), box("stack")];
  const timeline = new Timeline(client);
  let run = await client.call("run.get", { runId }, signal);
  let shown = "";

  async function render() {
    timeline.update(run);
    const state = JSON.stringify([run.status, run.usage, run.waitingOn]);
    if (state === shown) return;
    shown = state;
    fill(overview, summary(run));
    fill(actions, actionsOn(client, run, refresh));
    /** @param {string} [cursor] */
    const load = (cursor) => client.call("run.list", { parentId: runId, limit: PAGE, cursor }, signal);
    const rows = await paged(box("card rows"), load, runRow, box(""));
    fill(children, rows.childElementCount ? [h("h2", {}, "Runs that it started"), rows] : []);
  }
  const refresh = coalesced(async () => {
    run = await client.call("run.get", { runId }, signal);
    await render();
  }, 0);

  await render();
  poll(POLL_MS, () => run.endedAt || refresh(), signal);
  return page(run.name, [actions], overview, h("h2", {}, "Steps"), timeline.element, children);
}

/** @param {Kernova} client @param {Run} run @param {() => unknown} refresh */
function actionsOn(client, { runId, status, endedAt }, refresh) {
  /** @param {"run.retry" | "run.cancel" | "run.dismiss"} method */
  const change = (method) => client.call(method, { runId, key: newId("key") }).then(refresh);
  if (!endedAt) return [button("Cancel the run", () => change("run.cancel"))];
  const dismiss = button("Dismiss", () => change("run.dismiss").then(() => dismiss.remove()));
  dismiss.title = "Take it off the problem list";
  return [
    status === "failed" && dismiss,
    status !== "completed" && button("Retry", () => change("run.retry"), "primary"),
  ];
}

/** @param {Run} run */
function summary(run) {
  const { input, output, usage, error } = run;
  const owner = run.owner === "default" ? undefined : run.owner;
  const figures = h(
    "dl",
    { className: "figures card" },
    figure("Status", badge(run.status)),
    figure("Kind", run.kind),
    figure("Started", when(run.createdAt)),
    figure("Took", run.endedAt && duration(run.createdAt, run.endedAt)),
    figure("Cost", cost(usage)),
    figure(
      "Tokens",
      !!usage?.totalTokens &&
        `${usage.inputTokens?.toLocaleString()} in, ${usage.outputTokens?.toLocaleString()} out`,
    ),
    figure("Owner", run.owner),
    figure("App", run.app),
    figure("Part of", run.parentId && h("a", { href: href("runs", run.parentId) }, "Its parent run")),
    figure(
      "Thread",
      input?.threadId && h("a", { href: href("chat", input.threadId, { owner }) }, "Open the chat"),
    ),
  );
  const answer =
    typeof output?.answer === "string" ? renderMarkdown(box("markdown card"), output.answer) : null;
  return [
    figures,
    run.waitingOn.length > 0 &&
      h("p", { className: "notice" }, ...withCommands(`Waiting for ${run.waitingOn.join(", ")}`)),
    error && box("failure", h("p", {}, ...withCommands(error.message))),
    h("h2", {}, "Input"),
    code(input?.goal ?? input),
    output !== null && h("h2", {}, "Output"),
    output !== null && (answer ?? code(output)),
    disclosure("plain", [`The whole record of ${run.runId}`], () => [code(run)]),
  ];
}
