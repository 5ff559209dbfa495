// The inbox: every approval that waits, whoever asked for it.

/** @import { Kernova } from "../../kernova.js" */
/** @import { Grant } from "../../protocol.js" */
/** @import { Screen } from "../routes.js" */
import { newId } from "../../kernova.js";
import { approvalCard, argumentList } from "../approval.js";
import { arrange, box, coalesced, fill, h } from "../dom.js";
import { joined, revealed, when } from "../format.js";
import { button, empty, paged } from "../widgets.js";
import { filter, page } from "./page.js";

const PAGE = 25;

/** @param {Screen} screen */
export async function approvalsScreen({ client, signal, query }) {
  const status = /** @type {"pending" | "approved" | "denied" | "expired"} */ (
    query.get("status") ?? "pending"
  );
  const list = box("stack");
  const grants = box("stack");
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
    fill(grants, await standingGrants(client, signal));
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
  return page("Approvals", [statuses], list, more, grants);
}

/** What "Always allow" has allowed. @param {Kernova} client @param {AbortSignal} signal */
async function standingGrants(client, signal) {
  /** @param {Grant} grant */
  function row({ id, owner, host, tool, arguments: given, createdAt }) {
    const what = h("p", {}, revealed(host ?? tool ?? ""));
    const revoke = () => client.call("grant.revoke", { id, key: newId("key") }).then(() => element.remove());
    const about = h("span", { className: "meta" }, joined(`For ${owner}`, when(createdAt)));
    const element = box(
      "grant",
      box("what", what, argumentList(given ?? {}), about),
      button("Revoke", revoke),
    );
    return element;
  }
  /** @param {string} [cursor] */
  const load = (cursor) => client.call("grant.list", { limit: PAGE, cursor }, signal);
  const rows = await paged(box("card rows"), load, row, box(""));
  return rows.childElementCount ? [h("h2", {}, "Always allowed"), rows] : [];
}
