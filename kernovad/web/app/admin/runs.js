// The list of runs, newest first.

/** @import { ListRuns } from "../../protocol.js" */
/** @import { Screen } from "../routes.js" */
import { box, fill } from "../dom.js";
import { button, empty, paged } from "../widgets.js";
import { filter, page } from "./page.js";
import { runRow, runScreen } from "./run.js";

const PAGE = 50;
const STATUSES = ["running", "waiting", "pending", "failed", "completed", "cancelled"];

/** @param {Screen} screen */
export async function runsScreen(screen) {
  const { client, signal, query, id } = screen;
  if (id) return runScreen(screen);
  const status = /** @type {ListRuns["status"]} */ (query.get("status"));
  const nothing = query.size
    ? empty("runs", "No run matches", "Choose another status or kind.")
    : empty(
        "runs",
        "Nothing has run yet",
        "Every chat turn, task and workflow is a run. Start a chat to make one.",
      );
  const list = box("results");
  /** @param {string} [cursor] */
  const load = (cursor) =>
    client.call("run.list", { status, kind: query.get("kind"), limit: PAGE, cursor }, signal);
  const refresh = async () => fill(list, [await paged(box("card rows"), load, runRow, nothing)]);
  await refresh();

  const kinds = filter("runs", query, "kind", "Kind", [
    ["", "Any kind"],
    ["ask", "Agents"],
    ["task", "Tasks"],
    ["workflow", "Workflows"],
    ["process", "Processes"],
  ]);
  const statuses = filter("runs", query, "status", "Status", [
    ["", "Any status"],
    ...STATUSES.map(
      (each) => /** @type {[string, string]} */ ([each, each[0].toUpperCase() + each.slice(1)]),
    ),
  ]);
  return page("Runs", [kinds, statuses, button("Refresh", refresh)], list);
}
