// The sidebar's list of chats.

/** @import { Kernova } from "../../kernova.js" */
/** @import { ThreadInfo } from "../../protocol.js" */
import { arrange, box, coalesced, h } from "../dom.js";
import { href, ownOwner } from "../routes.js";
import { button } from "../widgets.js";
import { outbox } from "./outbox.js";

const PAGE = 25;

/** Dispatches `change` when this page has made or removed a thread. */
export const threadChanges = new EventTarget();

/** A thread goes by its first words. @param {Kernova} client @param {string} owner @param {string} threadId */
export async function titleOf(client, owner, threadId) {
  const { items } = await client.call("thread.follow", { owner, threadId, limit: 1, timeoutMs: 0 });
  return items[0]?.text?.trim().slice(0, 120) ?? "";
}

/** @param {Kernova} client @param {AbortSignal} signal */
export function threadList(client, signal) {
  const owner = ownOwner(client);
  const list = box("threads");
  const nothing = h("p", { className: "meta" }, "Your chats will be listed here.");
  /** @type {Map<string, HTMLAnchorElement>} */
  const links = new Map();
  const titled = new Set();
  let limit = PAGE;

  /** @param {ThreadInfo} thread */
  async function linkTo({ threadId }) {
    const link = links.get(threadId) ?? h("a", { href: href("chat", threadId) });
    links.set(threadId, link);
    if (!titled.has(threadId)) {
      const title = await titleOf(client, owner, threadId);
      if (title) titled.add(threadId);
      link.replaceChildren(h("span", { dir: "auto" }, title || "Untitled"));
    }
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
    return link;
  }

  const refresh = coalesced(async () => {
    const { items, nextCursor } = await client.call("thread.list", { owner, limit }, signal);
    items.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
    const shown = await Promise.all(items.map(linkTo));
    arrange(list, shown.length ? shown : [nothing]);
    more.hidden = !nextCursor;
  }, 500);

  const more = button(
    "Show more",
    () => {
      limit += PAGE;
      refresh();
    },
    "more",
  );
  more.hidden = true;
  for (const source of [outbox, threadChanges]) source.addEventListener("change", refresh, { signal });
  client.subscribe("intent.*", ({ data }) => data.threadId && refresh(), { owner, signal }).then(refresh);
  return h("nav", { className: "chats", ariaLabel: "Chats" }, h("h2", {}, "Chats"), list, more);
}
