// Where a message is written. Its draft, files included, outlasts a reload.

/** @import { Attachment } from "../../protocol.js" */
/** @import { Chat } from "./screen.js" */
import { attachmentOf } from "../attachments.js";
import { box, fill, h } from "../dom.js";
import { bytes } from "../format.js";
import { icon } from "../icons.js";
import * as storage from "../storage.js";
import { iconButton, messageOf, withCommands } from "../widgets.js";
import { signedInAs } from "./outbox.js";

const MAX_FILE_BYTES = 20 * 2 ** 20;
const MAX_FILES = 100;

export class Composer {
  #text = h("textarea", { rows: 1, ariaLabel: "Message", dir: "auto" });
  #chips = box("files");
  #problem = h("p", { className: "problem", role: "alert" });
  /** @type {Attachment[]} */
  #files = [];
  #draftKey;
  #send;
  #stop;

  /**
   * @param {Chat} chat
   * @param {{ agentChoice: HTMLElement, send(text: string, files: Attachment[]): Promise<void>, stop(): unknown }} options
   */
  constructor(chat, { agentChoice, send, stop }) {
    this.#draftKey = [signedInAs(chat.client), "draft", chat.owner, chat.threadId];
    this.#send = send;
    this.#stop = iconButton("stop", "Stop", stop);
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    picker.onchange = async () => {
      await this.attach(picker.files);
      picker.value = "";
    };
    const attach = iconButton("attach", "Attach files", () => picker.click());
    const submit = h(
      "button",
      { className: "icon-button primary", ariaLabel: "Send", title: "Send" },
      icon("send"),
    );
    const tools = box("tools", attach, agentChoice, this.#stop, submit, picker);
    this.element = h(
      "form",
      { className: "composer" },
      this.#problem,
      box("card", this.#chips, this.#text, tools),
    );

    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    this.#text.oninput = () => this.#saveDraft();
    this.#text.onkeydown = (event) => {
      // A phone's keyboard has no Shift+Enter, so there Enter makes a new line.
      if (
        event.key !== "Enter" ||
        event.shiftKey ||
        event.isComposing ||
        matchMedia("(pointer: coarse)").matches
      )
        return;
      event.preventDefault();
      this.#submit();
    };
    this.#text.onpaste = (event) => {
      // What is copied from a spreadsheet or a document comes with a picture of itself.
      const { files, types } = event.clipboardData ?? new DataTransfer();
      if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      this.attach(files);
    };
    this.setBusy(false);
  }

  async loadDraft() {
    const draft = await storage.load(this.#draftKey);
    this.#text.value = draft?.text ?? "";
    this.#files = draft?.files ?? [];
    this.#renderFiles();
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    this.#stop.hidden = !isBusy;
    this.#text.placeholder = isBusy ? "Add to what it is doing…" : "Write a message…";
  }

  /** @param {FileList | null | undefined} files */
  async attach(files) {
    const refusals = [];
    for (const file of [...(files ?? [])]) {
      try {
        if (file.size > MAX_FILE_BYTES)
          throw new Error(`${file.name} is larger than 20 MiB, the most for a file.`);
        if (this.#files.length >= MAX_FILES) throw new Error(`A message takes at most ${MAX_FILES} files.`);
        this.#files.push(await attachmentOf(file));
      } catch (error) {
        refusals.push(messageOf(error));
      }
    }
    this.#problem.textContent = [...new Set(refusals)].join(" ");
    this.#setDraft(this.#text.value, this.#files);
    this.#text.focus();
  }

  async #submit() {
    const [text, files] = [this.#text.value.trim(), this.#files];
    if (!text && !files.length) return;
    this.#problem.textContent = "";
    const sending = this.#send(text || files.map((file) => file.name).join(", "), files);
    this.#setDraft("", []);
    try {
      await sending;
    } catch (error) {
      if (!this.element.isConnected && /unauthorized|daemon_unavailable/.test(Object(error).code)) return;
      fill(this.#problem, withCommands(messageOf(error)));
      this.#setDraft([text, this.#text.value].filter(Boolean).join("\n\n"), [...files, ...this.#files]);
    }
  }

  /** @param {string} text @param {Attachment[]} files */
  #setDraft(text, files) {
    this.#text.value = text;
    this.#files = files;
    this.#renderFiles();
    this.#saveDraft();
  }

  #saveDraft() {
    const draft = { text: this.#text.value, files: this.#files };
    return draft.text || draft.files.length
      ? storage.save(this.#draftKey, draft)
      : storage.remove(this.#draftKey);
  }

  #renderFiles() {
    const chips = this.#files.map((file) => {
      const others = () => this.#files.filter((each) => each !== file);
      const remove = iconButton("close", `Remove ${file.name}`, () =>
        this.#setDraft(this.#text.value, others()),
      );
      return box(
        "file",
        icon("file"),
        h("span", {}, file.name),
        h("small", {}, bytes(file.size ?? 0)),
        remove,
      );
    });
    fill(this.#chips, chips);
  }
}
