// The windows of a thread's processes, as tabs beside the chat.

/** @import { ProcessInfo } from "../../protocol.js" */
/** @import { Chat } from "../chat/screen.js" */
import { newId } from "../../kernova.js";
import { arrange, box, coalesced, fill, h, poll } from "../dom.js";
import { isAdmin } from "../routes.js";
import { button, dialog, empty, iconButton, messageOf } from "../widgets.js";
import { APPLET, hostApplet } from "./applet.js";
import { windowContent } from "./content.js";

const POLL_MS = 1500;
const MAX_PROCESSES = 50;

/** @typedef {{ tab: HTMLElement, panel: HTMLElement, shows: string, closing: AbortController }} Open */

export class WindowPane {
  toggle = button("", () => this.#setShown(this.element.hidden));
  refresh = coalesced(() => this.#load(), 200);

  #chat;
  #tabs = h("div", { className: "tabs", role: "group", ariaLabel: "Open windows" });
  #panels = box("panels");
  /** By process id. @type {Map<string, Open>} */
  #windows = new Map();
  #selected = "";
  #hasProcesses = false;

  /** @param {Chat} chat */
  constructor(chat) {
    this.#chat = chat;
    const hide = iconButton("chat", "Hide the windows", () => this.#setShown(false));
    const close = iconButton("close", "Close this window", () => this.#confirmClosing());
    const header = h("header", { className: "bar" }, this.#tabs, hide, close);
    this.element = h(
      "section",
      { className: "windows", ariaLabel: "Windows", hidden: true },
      header,
      this.#panels,
    );
  }

  get isEmpty() {
    return this.#windows.size === 0;
  }

  /** @param {() => boolean} isAgentBusy */
  async open(isAgentBusy) {
    const { client, owner, signal } = this.#chat;
    // A user's token is not sent the events of processes.
    if (isAdmin(client)) await client.subscribe("process.*", this.refresh, { owner, signal });
    else poll(POLL_MS, () => (this.#hasProcesses || isAgentBusy()) && this.refresh(), signal);
    await this.#load();
    // On a phone the windows cover the chat, so only a new one shows itself.
    if (matchMedia("(max-width: 900px)").matches) this.#setShown(false);
  }

  closeAll() {
    return Promise.all([...this.#windows.keys()].map((id) => this.#kill(id)));
  }

  /** @param {string} id */
  async #kill(id) {
    await this.#chat.client.call("process.kill", { id, key: newId("key") });
    this.refresh();
  }

  #confirmClosing() {
    const id = this.#selected;
    const warning = h("p", {}, "This ends its process, and the agent can no longer use it.");
    dialog(`Close ${this.#windows.get(id)?.tab.textContent}?`, [warning], "Close", () => this.#kill(id));
  }

  async #load() {
    const { client, owner, threadId, signal } = this.#chat;
    const query = { owner, threadId, ended: false, limit: MAX_PROCESSES };
    const { items } = await client.call("process.list", query, signal);
    const processes = items.filter((process) => process.window).reverse();
    this.#hasProcesses = items.length > 0;
    for (const [id, { closing }] of this.#windows) {
      if (processes.some((process) => process.id === id)) continue;
      closing.abort();
      this.#windows.delete(id);
    }
    for (const process of processes) this.#update(process);
    const open = [...this.#windows.values()];
    arrange(
      this.#tabs,
      open.map(({ tab }) => tab),
    );
    arrange(
      this.#panels,
      open.map(({ panel }) => panel),
    );
    this.#select(this.#windows.has(this.#selected) ? this.#selected : (processes.at(-1)?.id ?? ""));
    this.toggle.textContent = `Windows (${open.length})`;
    this.#setShown(!this.element.hidden);
  }

  /** @param {ProcessInfo} process */
  #update(process) {
    const { id, window } = process;
    let open = this.#windows.get(id);
    if (!open) {
      const tab = button("", () => this.#select(id), "tab");
      open = { tab, panel: box("panel"), shows: "", closing: new AbortController() };
      this.#windows.set(id, open);
      this.#selected = id;
      this.element.hidden = false;
    }
    const { tab, panel } = open;
    const title = window?.title || window?.file?.name || tab.textContent || process.type;
    const shows = JSON.stringify([window?.url, window?.html, window?.file?.id]);
    // An applet names its own tab, as soon as it has loaded.
    if (!open.shows || process.type !== APPLET) tab.textContent = title;
    if (shows === open.shows) return;
    open.closing.abort();
    Object.assign(open, { shows, closing: new AbortController() });
    const signal = AbortSignal.any([this.#chat.signal, open.closing.signal]);
    const content =
      process.type === APPLET
        ? hostApplet(this.#chat, process, tab, signal)
        : windowContent(this.#chat, window ?? {}, title, signal);
    content
      .catch((error) => empty("alert", "This cannot be shown", messageOf(error)))
      .then((element) => signal.aborted || fill(panel, [element]));
  }

  /** @param {string} selected */
  #select(selected) {
    this.#selected = selected;
    for (const [id, { tab, panel }] of this.#windows) {
      tab.ariaPressed = String(id === selected);
      panel.hidden = id !== selected;
    }
  }

  /** @param {boolean} isShown */
  #setShown(isShown) {
    this.element.hidden = !isShown || this.isEmpty;
    this.toggle.hidden = isShown || this.isEmpty;
  }
}
