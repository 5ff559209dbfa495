// The inbox: every approval that waits, whoever asked for it.

/** @import { Screen } from "../routes.js" */
import { approvalCard } from "../approval.js";
import { arrange, box, coalesced } from "../dom.js";
import { button, empty } from "../widgets.js";
import { filter, page } from "./page.js";

const PAGE = 25;

/** @param {Screen} screen */
export async function approvalsScreen({ client, signal, query }) {
  const status = /** @type {"pending" | "approved" | "denied" | "expired"} */ (
    query.get("status") ?? "pending"
  );
  const list = box("stack");
  const nothing =
    status === "pending"
      ? empty(
          "inbox",
          "Nothing is waiting for you",
          "When an agent calls a tool that needs approval, you decide it here.",
        )
      : empty("inbox", `None has been ${status}`, "Choose Pending to see what is waiting.");
  /** A card is kept across refreshes, so that an edit in it is too. @type {Map<string, HTMLElement>} */
  let cards = new Map();
  let limit = PAGE;

  async function load() {
    const { items, nextCursor } = await client.call("approval.list", { status, limit }, signal);
    cards = new Map(items.map((each) => [each.id, cards.get(each.id) ?? approvalCard(client, each)]));
    arrange(list, items.length ? [...cards.values()] : [nothing]);
    more.hidden = !nextCursor;
  }
  const more = button(
    "Show more",
    () => {
      limit += PAGE;
      return load();
    },
    "more",
  );

  await client.subscribe("approval.*", coalesced(load, 200), { signal });
  await load();
  const statuses = filter("approvals", query, "status", "Status", [
    ["pending", "Pending"],
    ["approved", "Approved"],
    ["denied", "Denied"],
    ["expired", "Expired"],
  ]);
  return page("Approvals", [statuses], list, more);
}
