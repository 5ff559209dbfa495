// A thread's messages: the latest page, older ones as they are scrolled to, and new ones as they come.

/** @import { CallResult, Send, ThreadMessage } from "../../protocol.js" */
/** @import { Chat } from "./screen.js" */
import { fileRow } from "../attachments.js";
import { arrange, box, fill, h } from "../dom.js";
import { when } from "../format.js";
import { renderMarkdown } from "../markdown/blocks.js";
import { button, empty, withCommands } from "../widgets.js";
import { outbox, unsent } from "./outbox.js";
import { ToolCallView } from "./tool-call.js";
import { Turn } from "./turn.js";

const PAGE = 40;
const NEAR_END_PX = 60;

/** Dispatches `change` when it has new entries, or a turn starts, waits or ends. */
export class Transcript extends EventTarget {
  #chat;
  #log = h("div", { className: "log", role: "log", ariaLabel: "Messages" });
  #live = box("turns");
  #unsent = box("turns unsent");
  #working = h("p", { className: "working", role: "status" });
  #earlier = button("Show earlier messages", () => this.#loadEarlier(), "more");
  #welcome = empty(
    "chat",
    "What shall we work on?",
    "Write below, or drop in a file. The agent carries on if you close this page.",
  );
  /** @type {Map<string, Turn>} */
  #turns = new Map();
  /** Results whose calls are on a page that has not been loaded. @type {Map<string, CallResult>} */
  #earlyResults = new Map();
  #firstSeq = Number.MAX_SAFE_INTEGER;
  #lastSeq = 0;
  /** @type {ThreadMessage | undefined} */
  #lastInput;
  #isAtEnd = true;

  /** @param {Chat} chat */
  constructor(chat) {
    super();
    this.#chat = chat;
    const column = box(
      "column",
      this.#welcome,
      this.#earlier,
      this.#log,
      this.#live,
      this.#unsent,
      this.#working,
    );
    const scroller = h(
      "div",
      { className: "transcript", tabIndex: 0, role: "region", ariaLabel: "Conversation" },
      column,
    );
    this.element = scroller;
    let top = 0;
    scroller.onscroll = () => {
      const isNearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
      // Content that grows moves the end away too, but only a person scrolls up.
      this.#isAtEnd = isNearEnd || (this.#isAtEnd && scroller.scrollTop >= top);
      top = scroller.scrollTop;
      if (top < NEAR_END_PX && !this.#earlier.hidden) this.#earlier.click();
    };
    const resizes = new ResizeObserver(() => this.#isAtEnd && this.scrollToEnd());
    for (const element of [column, scroller]) resizes.observe(element);
    chat.signal.addEventListener("abort", () => resizes.disconnect());
    outbox.addEventListener("change", () => this.#changed(), { signal: chat.signal });
  }

  /** The runs that have not ended. */
  get activeRuns() {
    return [...this.#turns].filter(([, turn]) => turn.state !== "ended").map(([runId]) => runId);
  }

  /** The run of the latest message that a person sent. */
  get lastRunId() {
    return this.#lastInput?.runId;
  }

  get isEmpty() {
    return this.#lastSeq === 0;
  }

  scrollToEnd() {
    this.#isAtEnd = true;
    this.element.scrollTop = this.element.scrollHeight;
  }

  /** Load the latest page, and go on following the thread. */
  async open() {
    const { client, owner, threadId, signal } = this.#chat;
    // A run that a process wakes, or that a script asks, has nothing in the log until it ends.
    await client.subscribe(
      "intent.*",
      ({ type, data, runId }) => {
        const isHere = data.threadId === threadId || this.#turns.has(runId ?? "");
        if (runId && isHere && /\.(created|retried)$/.test(type)) this.#turnOf(runId).watch();
      },
      { owner, signal },
    );
    await this.#loadEarlier();
    this.#follow();
  }

  async #follow() {
    for (;;) await this.#readOn(30_000);
  }

  /** @param {number} timeoutMs @returns {Promise<void>} */
  async #readOn(timeoutMs) {
    const { client, owner, threadId, signal } = this.#chat;
    const query = { owner, threadId, after: this.#lastSeq, limit: PAGE, timeoutMs };
    const { items } = await client.call("thread.follow", query, signal);
    const fresh = items.filter((entry) => entry.seq > this.#lastSeq);
    if (fresh.length) this.#add(fresh, "append");
    if (items.length === PAGE) await this.#readOn(0);
  }

  async #loadEarlier() {
    const { client, owner, threadId, signal } = this.#chat;
    const query = { owner, threadId, before: this.#firstSeq, limit: PAGE };
    const { items } = await client.call("thread.follow", query, signal);
    const fromEnd = this.element.scrollHeight - this.element.scrollTop;
    this.#earlier.hidden = items.length < PAGE;
    this.#add(items, "prepend");
    this.element.scrollTop = this.element.scrollHeight - fromEnd;
  }

  /** @param {ThreadMessage[]} entries @param {"append" | "prepend"} where */
  #add(entries, where) {
    const page = new DocumentFragment();
    for (const entry of entries) {
      this.#firstSeq = Math.min(this.#firstSeq, entry.seq);
      this.#lastSeq = Math.max(this.#lastSeq, entry.seq);
      if (entry.type === "input" && entry.seq === this.#lastSeq) this.#lastInput = entry;
      const turn = this.#turnOf(entry.runId ?? "");
      const elements = this.#render(entry, turn);
      if (entry.runId && /reply|error/.test(entry.type) && entry.seq > (turn.last?.seq ?? 0)) {
        turn.last = entry;
        elements.push(turn.footer);
      }
      page.append(...elements);
      turn.logged(entry);
    }
    this.#log[where](page);
    for (const runId of new Set(entries.map((entry) => entry.runId))) if (runId) this.#turnOf(runId).watch();
    this.#changed();
  }

  /** @param {string} runId */
  #turnOf(runId) {
    const turn =
      this.#turns.get(runId) ??
      new Turn(this.#chat, runId, { catchUp: () => this.#readOn(0), onChange: () => this.#changed() });
    this.#turns.set(runId, turn);
    return turn;
  }

  /** @param {ThreadMessage} entry @param {Turn} turn @returns {HTMLElement[]} */
  #render(entry, turn) {
    switch (entry.type) {
      case "input":
        return [
          Object.assign(this.#bubble({ content: entry.text ?? "", attachments: entry.attachments }), {
            title: when(entry.timestamp),
          }),
        ];
      case "reply":
        return [
          renderMarkdown(
            h("article", { className: "reply markdown", ariaLabel: "The agent" }),
            entry.text ?? "",
          ),
        ];
      case "tool_calls":
        return (entry.calls ?? []).map(({ id, name, arguments: given }) => {
          const call = new ToolCallView(this.#chat, name, given);
          const result = this.#earlyResults.get(`${entry.runId} ${id}`);
          if (result) call.setResult(result);
          turn.calls.set(id, call);
          return call.element;
        });
      case "tool_results":
        return (entry.results ?? []).flatMap((result) => this.#renderResult(entry, turn, result));
      case "error":
        return [this.#failure(entry, turn)];
      default:
        return [];
    }
  }

  /** @param {ThreadMessage} entry @param {Turn} turn @param {CallResult} result */
  #renderResult(entry, turn, result) {
    const call = result.processId
      ? new ToolCallView(this.#chat, result.name)
      : turn.calls.get(result.callId ?? "");
    if (!call) this.#earlyResults.set(`${entry.runId} ${result.callId}`, result);
    call?.setResult(result);
    if (!call || !result.processId) return [];
    call.setProgress("The background process has ended.");
    if (result.error?.code === "cancelled") call.setState("stopped");
    return [call.element];
  }

  /** @param {Pick<Send, "content" | "attachments">} message */
  #bubble({ content, attachments }) {
    const files = fileRow(this.#chat.client, this.#chat.owner, attachments);
    return h("article", { className: "input", ariaLabel: "You" }, files, h("p", { dir: "auto" }, content));
  }

  /** @param {ThreadMessage} entry @param {Turn} turn */
  #failure({ error, seq }, turn) {
    const wasStopped = error?.code === "cancelled";
    const words = wasStopped ? ["Stopped."] : withCommands(error?.message ?? "");
    const isLatest = seq > (turn.last?.seq ?? 0);
    if (isLatest) turn.retry.textContent = wasStopped ? "Resume" : "Try again";
    return box(wasStopped ? "failure stopped" : "failure", h("p", {}, ...words), isLatest && turn.retry);
  }

  #changed() {
    const { owner, threadId } = this.#chat;
    const active = [...this.#turns.values()].filter((turn) => turn.state !== "ended");
    const waiting = [...unsent].filter((message) => message.threadId === threadId && message.owner === owner);
    arrange(
      this.#live,
      active.map((turn) => turn.live),
    );
    fill(
      this.#unsent,
      waiting.map((message) => this.#bubble(message)),
    );
    const isWorking = active.some((turn) => turn.state === "working");
    const status = isWorking ? "Working…" : active.length ? "Waiting for approval" : "";
    this.#working.classList.toggle("paused", !isWorking);
    if (this.#working.textContent !== status) this.#working.textContent = status;
    this.#welcome.hidden = !this.isEmpty || active.length + waiting.length > 0;
    this.dispatchEvent(new Event("change"));
  }
}
