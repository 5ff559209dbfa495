// Hosting a Web Applet as a process: its actions are the process's tools, and its data is the process's state.

/** @import { ProcessInfo, ProcessTool, Snapshot } from "../../protocol.js" */
/** @import { Chat } from "../chat/screen.js" */
import { Kernova, newId, stringifyJson } from "../../kernova.js";
import { threadChanges } from "../chat/threads.js";
import { box, coalesced, fill, h } from "../dom.js";
import { isAdmin } from "../routes.js";
import { GATEWAY_URL } from "../session.js";
import { button, dialog, empty, field, messageOf } from "../widgets.js";
import { AppletPort } from "./applet-port.js";
import { siteFrame } from "./content.js";

export const APPLET = "Web Applet";

const LOAD_TIMEOUT_MS = 10_000;
const MAX_ACTIONS = 64;
const MAX_SNAPSHOT_CHARS = 2 ** 20;

/** @param {Chat} chat */
export function askForApplet({ client, owner, threadId }) {
  const address = h("input", {
    type: "url",
    required: true,
    placeholder: "https://",
    pattern: "https?://.+",
  });
  const about = h("p", {}, "It opens beside this chat. The agent is told its data, and can use its actions.");
  dialog("Open a Web Applet", [about, field("Address", address)], "Open", async () => {
    const url = siteFrame(address.value, "").src;
    await client.call("applet.open", { owner, threadId, url, key: newId("key") });
    threadChanges.dispatchEvent(new Event("change"));
  });
}

/** Show an applet, and serve its actions until the signal aborts. @param {Chat} chat @param {ProcessInfo} process @param {HTMLElement} tab @param {AbortSignal} signal */
export async function hostApplet(chat, process, tab, signal) {
  const element = box("applet");
  const start = () => {
    const displaced = new AbortController();
    const host = new AppletHost(chat, process, tab, AbortSignal.any([signal, displaced.signal]), () => {
      displaced.abort();
      fill(element, [empty("window", "This applet is open in another tab", button("Use it here", start))]);
    });
    fill(element, host.elements);
  };
  start();
  return element;
}

class AppletHost {
  #id;
  #url;
  #tab;
  #client;
  #port;
  #onDisplaced;
  #problem = h("p", { className: "problem", role: "alert" });
  #asksFirst = h("input", { type: "checkbox", checked: true });
  #saveSoon = coalesced(() => this.#save(), 250);
  /** The snapshot that was last stored, once it is known. @type {Snapshot | undefined} */
  #stored;
  /** Resolves when the applet has loaded, and has its stored data back. */
  #ready = Promise.withResolvers();

  /** @param {Chat} chat @param {ProcessInfo} process @param {HTMLElement} tab @param {AbortSignal} signal @param {() => void} onDisplaced */
  constructor(chat, process, tab, signal, onDisplaced) {
    this.#id = process.id;
    this.#url = process.window?.url ?? "";
    this.#tab = tab;
    this.#onDisplaced = onDisplaced;
    const frame = siteFrame(this.#url, APPLET);
    const choice = isAdmin(chat.client) && h("label", {}, this.#asksFirst, "Ask before each action");
    const footer = h("footer", {}, h("span", { title: this.#url }, new URL(this.#url).host), choice);
    this.elements = [this.#problem, frame, footer];

    this.#port = new AppletPort(frame, signal);
    this.#port.addEventListener("register", () => this.#restore());
    this.#port.addEventListener("change", this.#saveSoon);
    this.#asksFirst.onchange = this.#saveSoon;
    // On a connection of its own, so that the daemon knows at once when the window has gone.
    this.#client = new Kernova({ url: GATEWAY_URL, token: chat.token });
    this.#client.serve("process.tool", process.id, (use, context) => this.#act(use, context.signal));
    this.#client.addEventListener("status", () => this.#client.status === "connected" && this.#attach());
    signal.addEventListener("abort", () => this.#client.close());
    setTimeout(() => {
      if (this.#port.isRegistered) return;
      this.#problem.textContent = "This page has not answered as a Web Applet, so the agent cannot use it.";
      this.#ready.resolve(undefined);
    }, LOAD_TIMEOUT_MS);
  }

  async #attach() {
    const snapshot = await this.#client.call("applet.attach", { id: this.#id });
    const isNewer = (snapshot.revision ?? 0) > (this.#stored?.revision ?? -1);
    if (!isNewer) return this.#saveSoon();
    this.#stored = snapshot;
    this.#asksFirst.checked = snapshot.state?.asksFirst ?? true;
    this.#restore();
  }

  #restore() {
    if (!this.#stored || !this.#port.isRegistered) return;
    const data = this.#stored.state?.data;
    if (data !== undefined) this.#port.setData(data);
    this.#ready.resolve(undefined);
    this.#saveSoon();
  }

  /** @param {{ tool: string, arguments: unknown }} use @param {AbortSignal} signal */
  async #act(use, signal) {
    await this.#ready.promise;
    const actionId = this.#actionIds().get(use.tool);
    if (!actionId) throw new Error(`The applet has no action ${use.tool} now. It may have failed to load.`);
    await this.#port.act(actionId, use.arguments, signal);
    await this.#save();
    return { data: this.#port.data };
  }

  /** By tool name. Providers allow few characters in one. */
  #actionIds() {
    const ids = Object.keys(this.#port.actions).slice(0, MAX_ACTIONS);
    return new Map(ids.map((id) => [id.replace(/[^\w-]/g, "_").slice(0, 48), id]));
  }

  /** @returns {Snapshot} */
  #snapshot() {
    const { manifest, actions, data } = this.#port;
    const title = String(manifest.name ?? new URL(this.#url).host).slice(0, 80);
    /** @type {ProcessTool[]} */
    const tools = [...this.#actionIds()].map(([name, id]) => ({
      name,
      description: String(actions[id]?.description ?? "").slice(0, 1000),
      parameters: actions[id]?.params_schema ?? actions[id]?.parameters,
      requiresApproval: this.#asksFirst.checked,
    }));
    return {
      state: { data, asksFirst: this.#asksFirst.checked },
      description: `The Web Applet "${title}". Its data: ${stringifyJson(data ?? null)}`,
      tools,
      window: { title, url: this.#url },
      revision: (this.#stored?.revision ?? 0) + 1,
    };
  }

  async #save() {
    if (!this.#stored || !this.#port.isRegistered) return;
    try {
      const snapshot = this.#snapshot();
      if (stringifyJson(snapshot.state).length > MAX_SNAPSHOT_CHARS)
        throw new Error("Its data is larger than 1 MiB.");
      this.#tab.textContent = snapshot.window?.title ?? APPLET;
      this.#stored = snapshot;
      const { proceed } = await this.#client.call("applet.save", { id: this.#id, snapshot });
      this.#problem.textContent = "";
      if (!proceed) this.#onDisplaced();
    } catch (error) {
      this.#problem.textContent = `The applet's state is not saved. ${messageOf(error)}`;
    }
  }
}
