// An owner's memories, to search and to correct.

/** @import { Kernova } from "../../kernova.js" */
/** @import { MemoryEntry } from "../../protocol.js" */
/** @import { Screen } from "../routes.js" */
import { newId } from "../../kernova.js";
import { box, fill, h } from "../dom.js";
import { joined, when } from "../format.js";
import { href } from "../routes.js";
import { button, dialog, empty, field, iconButton, paged } from "../widgets.js";
import { page } from "./page.js";

const PAGE = 30;

/** @param {Screen} screen */
export async function memoryScreen({ client, signal, query }) {
  const [owner, words] = [query.get("owner") ?? "default", query.get("q") ?? ""];
  const list = box("results");
  const nothing = words
    ? empty("memory", "No memory matches", "Try other words, or another owner.")
    : empty(
        "memory",
        "Nothing is remembered yet",
        "Tell an agent to remember something, or add a memory here.",
      );
  /** @param {string} [cursor] */
  const load = async (cursor) =>
    words
      ? { items: await client.call("memory.recall", { owner, query: words, limit: PAGE }, signal) }
      : client.call("memory.list", { owner, archived: false, replaced: false, limit: PAGE, cursor }, signal);
  const refresh = async () =>
    fill(list, [await paged(box("card rows"), load, (entry) => row(client, entry), nothing)]);
  await refresh();

  const search = h("input", {
    type: "search",
    value: words,
    placeholder: "Search memories",
    ariaLabel: "Search memories",
  });
  const whose = h("input", {
    value: query.get("owner") ?? "",
    placeholder: "Owner",
    ariaLabel: "Owner",
  });
  const form = h("form", { className: "search", role: "search" }, search, whose, h("button", {}, "Search"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = href("memory", "", { q: search.value.trim(), owner: whose.value.trim() });
  };
  const add = button("Add a memory", () =>
    edit("Add a memory", "", (content) =>
      client.call("memory.remember", { owner, content, layer: "longterm", key: newId("key") }).then(refresh),
    ),
  );
  return page("Memory", [add], form, list);
}

/** @param {string} title @param {string} value @param {(content: string) => Promise<unknown>} save */
function edit(title, value, save) {
  const text = h("textarea", { value, rows: 5, required: true, dir: "auto" });
  dialog(title, [field("What agents should know", text)], "Save", () => save(text.value.trim()));
}

/** @param {Kernova} client @param {MemoryEntry} entry @returns {HTMLElement} */
function row(client, entry) {
  const { id, owner, layer, tags, importance, shared, metadata, pinned = false } = entry;
  /** @param {MemoryEntry} changed */
  const show = (changed) => element.replaceWith(row(client, changed));
  /** @param {string} content */
  const replace = (content) => {
    const kept = { owner, layer, tags, importance, shared, metadata, pinned };
    return client.call("memory.remember", { ...kept, content, replaces: id, key: newId("key") }).then(show);
  };
  const forget = () =>
    client.call("memory.forget", { id, owner, key: newId("key") }).then(() => element.remove());
  const pin = iconButton("pin", "Show in every prompt", () =>
    client.call("memory.pin", { id, owner, pinned: !pinned, key: newId("key") }).then(show),
  );
  pin.ariaPressed = String(pinned);
  const about = joined(
    pinned && "pinned",
    shared && "shared",
    layer,
    ...tags.map((tag) => `#${tag}`),
    when(entry.createdAt),
  );
  const element = box(
    "memory",
    box("what", h("p", { dir: "auto" }, entry.content), h("span", { className: "meta" }, about)),
    pin,
    iconButton("edit", "Correct", () => edit("Correct this memory", entry.content, replace)),
    iconButton("trash", "Forget", () =>
      dialog("Forget this for good?", [h("p", {}, entry.content)], "Forget", forget),
    ),
  );
  return element;
}
