// The host's side of the Web Applets protocol. Whatever an applet sends is untrusted.

import { newId } from "../../kernova.js";

/** @typedef {{ description?: unknown, params_schema?: Record<string, unknown>, parameters?: Record<string, unknown> }} Action */

/** Dispatches `register` when the applet has loaded, and `change` when its data or its actions change. */
export class AppletPort extends EventTarget {
  /** @type {{ name?: unknown, description?: unknown }} */
  manifest = {};
  /** @type {Record<string, Action>} */
  actions = {};
  /** @type {unknown} */
  data;
  isRegistered = false;

  /** @type {MessagePort | undefined} */
  #port;
  /** @type {Map<string, { resolve(value?: unknown): void, reject(error: Error): void }>} */
  #pending = new Map();

  /** @param {HTMLIFrameElement} frame @param {AbortSignal} signal */
  constructor(frame, signal) {
    super();
    const { origin } = new URL(frame.src);
    /** An applet asks for a port each time that its page loads. @param {MessageEvent} event */
    const connect = (event) => {
      if (
        event.source !== frame.contentWindow ||
        event.origin !== origin ||
        event.data?.type !== "appletconnect"
      )
        return;
      const { port1, port2 } = new MessageChannel();
      this.#port?.close();
      this.#port = port1;
      this.isRegistered = false;
      port1.onmessage = ({ data }) => this.#receive(Object(data));
      frame.contentWindow?.postMessage({ type: "appletconnect" }, origin, [port2]);
    };
    addEventListener("message", connect, { signal });
    signal.addEventListener("abort", () => this.#port?.close());
  }

  /** @param {unknown} data */
  setData(data) {
    this.data = data;
    this.#port?.postMessage({ type: "data", data });
  }

  /** @param {string} actionId @param {unknown} given @param {AbortSignal} signal */
  act(actionId, given, signal) {
    const id = newId("action");
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#port?.postMessage({ type: "action", id, actionId, arguments: given });
    }).finally(() => this.#pending.delete(id));
  }

  /** @param {Record<string, any>} message */
  #receive(message) {
    if (message.type === "register") {
      this.manifest = Object(message.manifest);
      this.actions = Object(message.actions);
      this.data = message.data;
      this.isRegistered = true;
      this.dispatchEvent(new Event("register"));
    } else if (message.type === "actioncomplete") {
      this.#pending.get(message.id)?.resolve();
    } else if (message.type === "actionerror") {
      this.#pending.get(message.id)?.reject(new Error(String(message.message)));
    } else if (this.isRegistered && (message.type === "data" || message.type === "actions")) {
      if (message.type === "data") this.data = message.data;
      else this.actions = Object(message.actions);
      this.dispatchEvent(new Event("change"));
    }
  }
}
