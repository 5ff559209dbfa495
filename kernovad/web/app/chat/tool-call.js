// One tool call in a chat: a line that unfolds to its arguments and its result.

/** @import { CallResult } from "../../protocol.js" */
/** @import { Chat } from "./screen.js" */
import { parseJson } from "../../kernova.js";
import { fileRow } from "../attachments.js";
import { box, fill, h } from "../dom.js";
import { readable, revealed } from "../format.js";
import { isAdmin } from "../routes.js";
import { code } from "../widgets.js";

export class ToolCallView {
  #chat;
  #arguments;
  #state = h("span", { className: "state" }, "running");
  #note = h("span", { className: "note" });
  #body = box("body");
  /** @type {Partial<CallResult> | undefined} */
  #result;
  #progress = "";

  /** @param {Chat} chat @param {string} name @param {Record<string, unknown> | string} [given] The arguments, or their JSON. */
  constructor(chat, name, given) {
    this.#chat = chat;
    this.#arguments = typeof given === "string" ? parsed(given) : given;
    const values = Object.values(this.#arguments ?? {}).map(readable);
    this.#note.textContent = revealed(values.join(", ").slice(0, 200));
    const summary = h("summary", {}, h("code", {}, name), this.#note, this.#state);
    this.element = h(
      "details",
      { className: "tool", ontoggle: () => this.#renderBody() },
      summary,
      this.#body,
    );
    this.setState("running");
  }

  get hasResult() {
    return this.#result !== undefined;
  }

  /** @param {"running" | "waiting" | "done" | "failed" | "stopped"} state */
  setState(state) {
    this.element.dataset.state = this.#state.textContent = state;
  }

  /** @param {string} text */
  setProgress(text) {
    this.#note.textContent = this.#progress = text;
  }

  /** Show how far another view of the same call has got. @param {ToolCallView} other */
  mirror(other) {
    if (other.#progress) this.setProgress(other.#progress);
    if (other.#result) this.setState(other.#result.error ? "failed" : "done");
  }

  /** @param {Partial<CallResult>} result */
  setResult(result) {
    this.#result = result;
    this.setState(result.error ? "failed" : "done");
    this.#renderBody();
  }

  #renderBody() {
    if (!this.element.open) return;
    const { client, owner } = this.#chat;
    if (!isAdmin(client)) {
      fill(this.#body, [
        h("p", { className: "meta" }, "Only an admin can see a tool's arguments and results."),
      ]);
      return;
    }
    const [given, result] = [this.#arguments, this.#result];
    fill(this.#body, [
      given && h("h3", {}, "Arguments"),
      given && code(given),
      result && h("h3", {}, result.error ? "Error" : "Result"),
      result && code(result.error?.message ?? result.output ?? null),
      fileRow(client, owner, result?.attachments),
    ]);
  }
}

/** A model may write arguments that are not JSON. @param {string} text @returns {Record<string, unknown>} */
function parsed(text) {
  try {
    return parseJson(text || "{}");
  } catch {
    return { text };
  }
}
