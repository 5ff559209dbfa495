// The chat: a transcript over a composer, with the thread's windows beside them.

/** @import { Kernova } from "../../kernova.js" */
/** @import { Screen } from "../routes.js" */
import { newId } from "../../kernova.js";
import { box, h } from "../dom.js";
import { href, isAdmin, ownOwner } from "../routes.js";
import { dialog, iconButton, select } from "../widgets.js";
import { askForApplet } from "../windows/applet.js";
import { WindowPane } from "../windows/pane.js";
import { Composer } from "./composer.js";
import { send } from "./outbox.js";
import { threadChanges, titleOf } from "./threads.js";
import { Transcript } from "./transcript.js";

const LAST_AGENT = "kernova.agent";

/** @typedef {{ client: Kernova, token: string, signal: AbortSignal, owner: string, threadId: string }} Chat */

/** @param {Screen} screen */
export async function chatScreen({ client, token, signal, id: threadId, query }) {
  const owner = (isAdmin(client) && query.get("owner")) || ownOwner(client);
  const chat = { client, token, signal, owner, threadId };
  const transcript = new Transcript(chat);
  const windows = new WindowPane(chat);
  await Promise.all([transcript.open(), windows.open(() => transcript.activeRuns.length > 0)]);

  const agents = await agentChoice(chat, transcript);
  const composer = new Composer(chat, {
    agentChoice: agents,
    send(content, attachments) {
      transcript.scrollToEnd();
      return send(client, { owner, threadId, content, attachments, ...chosenAgent(agents) });
    },
    stop: () =>
      Promise.all(
        transcript.activeRuns.map((runId) => client.call("run.cancel", { runId, key: newId("key") })),
      ),
  });
  await composer.loadDraft();

  const title = h("h1", { dir: "auto" }, "New chat");
  const remove = iconButton("trash", "Delete this chat", () => confirmDeletion(chat, windows));
  let isTitled = false;
  async function update() {
    composer.setBusy(transcript.activeRuns.length > 0);
    remove.hidden = transcript.isEmpty && windows.isEmpty;
    if (isTitled || transcript.isEmpty) return;
    isTitled = true;
    title.textContent = await titleOf(client, owner, threadId);
  }
  transcript.addEventListener("change", () => {
    update();
    windows.refresh();
  });
  await update();

  const header = h(
    "header",
    { className: "bar" },
    title,
    owner !== ownOwner(client) && h("span", { className: "badge" }, `as ${owner}`),
    windows.toggle,
    isAdmin(client) && iconButton("window", "Open a Web Applet", () => askForApplet(chat)),
    remove,
  );
  const conversation = box("conversation", header, transcript.element, composer.element);
  takeDrops(conversation, composer);
  return box("chat", conversation, windows.element);
}

/** The agents that this token may ask. A thread stays with its last one. @param {Chat} chat @param {Transcript} transcript */
async function agentChoice({ client, token, signal }, transcript) {
  const reply = await fetch("v1/models", { headers: { Authorization: `Bearer ${token}` }, signal });
  /** @type {string[]} */
  const ids = (await reply.json()).data.map((/** @type {{ id: string }} */ model) => model.id);
  const runId = transcript.lastRunId;
  const last = runId
    ? await client.call("run.wait", { runId, timeoutMs: 1 }, signal).catch(() => null)
    : null;
  const preferred = [
    last && `${last.app}/${last.name}`,
    last?.name,
    localStorage.getItem(LAST_AGENT),
    ids[0],
  ];
  const chosen = preferred.find((id) => id && ids.includes(id)) ?? "";
  const element = select(
    "Agent",
    ids.map((id) => [id, id]),
    chosen,
    (id) => localStorage.setItem(LAST_AGENT, id),
  );
  return Object.assign(element, { hidden: !ids.length });
}

/** An agent whose name another app has too is listed as `app/name`. An app's name may be a path. @param {HTMLSelectElement} choice */
function chosenAgent({ value, options }) {
  const [, app, agent] = /^(.+)\/(.+)$/.exec(value) ?? [];
  const isShared = [...options].filter((option) => option.value.endsWith(`/${agent}`)).length > 1;
  return isShared ? { app, agent } : { agent: value || undefined };
}

/** @param {HTMLElement} target @param {Composer} composer */
function takeDrops(target, composer) {
  target.ondragover =
    target.ondragleave =
    target.ondrop =
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        target.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") composer.attach(event.dataTransfer.files);
      };
}

/** @param {Chat} chat @param {WindowPane} windows */
function confirmDeletion({ client, owner, threadId }, windows) {
  dialog(
    "Delete this chat?",
    [h("p", {}, "Its messages and windows are removed for good.")],
    "Delete",
    async () => {
      await client.call("thread.remove", { owner, threadId, key: newId("key") });
      await windows.closeAll();
      threadChanges.dispatchEvent(new Event("change"));
      location.replace(href("chat"));
    },
  );
}
