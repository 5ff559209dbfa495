// The daemon's problem list, with each problem's remedy.

/** @import { Screen } from "../routes.js" */
import { box, coalesced, fill, h, poll } from "../dom.js";
import { when } from "../format.js";
import { icon } from "../icons.js";
import { empty, withCommands } from "../widgets.js";
import { figure, page } from "./page.js";

const POLL_MS = 5000;

/** @param {Screen} screen */
export async function problemsScreen({ client, signal }) {
  const content = box("stack");
  async function load() {
    const status = await client.call("daemon.status", {}, signal);
    const cards = (status.problemDetails ?? []).map(({ code, message, remedy }) =>
      h(
        "section",
        { className: "card problem-card" },
        h("header", {}, icon("alert"), h("strong", {}, code.replaceAll("_", " "))),
        h("p", {}, ...withCommands(message)),
        h("p", { className: "meta" }, ...withCommands(remedy)),
      ),
    );
    const unfinished = Object.entries(status.runs).filter(([, number]) => number);
    const figures = h(
      "dl",
      { className: "figures card" },
      figure("Version", status.version),
      figure("Up since", when(status.startedAt)),
      figure("Model", status.model ?? "none"),
      figure("Clients", String(status.clients)),
      figure(
        "Unfinished runs",
        unfinished.map(([state, number]) => `${number} ${state}`).join(", ") || "none",
      ),
    );
    const allWell = empty(
      "check",
      "No problems",
      "If anything drops, holds or strands work, it is listed here with its remedy.",
    );
    const next = box("", figures, ...(cards.length ? cards : [allWell]));
    // A remedy may be selected, to be copied.
    if (next.textContent !== content.textContent) fill(content, [...next.children]);
  }
  await load();
  poll(POLL_MS, coalesced(load, 0), signal);
  return page("Problems", [], content);
}
