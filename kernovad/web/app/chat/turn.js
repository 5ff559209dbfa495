// One run in a chat. The thread's log is the record, and the run's feed shows what the log does not have yet.

/** @import { Run, RunEvent, ThreadMessage, ToolCallEvent, ToolResultEvent } from "../../protocol.js" */
/** @import { Chat } from "./screen.js" */
import { newId } from "../../kernova.js";
import { approvalCard } from "../approval.js";
import { arrange, box, coalesced, fill, h } from "../dom.js";
import { cost, count, duration, joined } from "../format.js";
import { renderMarkdown } from "../markdown/blocks.js";
import { href, isAdmin } from "../routes.js";
import { button, copyButton } from "../widgets.js";
import { ToolCallView } from "./tool-call.js";

const RENDER_MS = 50;
/** In the feed's id of a call: which reply of the model made it, and its position among that reply's calls. */
const PLACE = /#tool:(\d+):(\d+)/;

/** @typedef {{ element: HTMLElement, text: string, rendered: string }} LiveText */
/** @typedef {{ element: HTMLElement, call: ToolCallView, at: number, round?: string, position: number }} LiveCall */

export class Turn {
  /** What is not in the log yet: streamed text, running calls and pending approvals. */
  live = box("live");
  /** The cost, shown under the turn's last entry. */
  footer = h("footer", { className: "turn-footer" });
  /** Stands beside the turn's latest error, and shows while the run can be retried. */
  retry = Object.assign(
    button("", () => this.#retry()),
    { hidden: true },
  );
  /** @type {"ended" | "working" | "waiting"} */
  state = "ended";
  /** Logged calls, by the model's id for each. @type {Map<string, ToolCallView>} */
  calls = new Map();
  /** The turn's last `reply` or `error`. @type {ThreadMessage | undefined} */
  last;
  /** Show the run until it ends, and then its cost. A call made meanwhile looks again, as it may have been retried. */
  watch = coalesced(() => this.#watch(), 0);

  #chat;
  #runId;
  #catchUp;
  #onChange;
  /** By step or by call id, in the order in which they began. @type {Map<string, LiveText | LiveCall>} */
  #parts = new Map();
  /** @type {Map<string, HTMLElement>} */
  #approvals = new Map();
  #loggedTexts = new Set();
  #resultsLoggedAt = 0;
  #renderSoon = coalesced(() => this.#render(), RENDER_MS);

  /**
   * @param {Chat} chat
   * @param {string} runId
   * @param {{ catchUp(): Promise<void>, onChange(): void }} transcript `catchUp` reads the log to its end.
   */
  constructor(chat, runId, { catchUp, onChange }) {
    this.#chat = chat;
    this.#runId = runId;
    this.#catchUp = catchUp;
    this.#onChange = onChange;
  }

  /** Take note of an entry that the log now shows, so that it is not shown twice. @param {ThreadMessage} entry */
  logged(entry) {
    if (entry.type === "reply") this.#loggedTexts.add(entry.text?.trim());
    if (entry.type === "tool_results") {
      this.#resultsLoggedAt = Math.max(this.#resultsLoggedAt, Date.parse(entry.timestamp));
    }
    this.#render();
  }

  async #watch() {
    const { client, signal } = this.#chat;
    try {
      let run = await client.call("run.wait", { runId: this.#runId, timeoutMs: 1 }, signal);
      if (!run.endedAt) {
        this.footer.replaceChildren();
        this.retry.hidden = true;
        this.#setState("working");
      }
      // If a run was stopped in the middle of a round, only the feed says which of its calls were made.
      if (!run.endedAt || this.#openCalls().length) {
        run = await client.follow(this.#runId, (event) => this.#take(event), { signal });
        await this.#catchUp();
      }
      this.#showEnd(run);
    } catch (error) {
      // A user's thread may hold runs that others started, and old runs are not retained.
      if (Object(error).code !== "not_found") throw error;
    } finally {
      this.#updateOpenCalls("stopped");
      this.#parts.clear();
      this.#approvals.clear();
      this.live.replaceChildren();
      this.#setState("ended");
    }
  }

  async #retry() {
    await this.#chat.client.call("run.retry", { runId: this.#runId, key: newId("key") });
    this.retry.hidden = true;
    this.watch();
  }

  #openCalls() {
    return [...this.calls.values()].filter((call) => !call.hasResult);
  }

  /** @param {Turn["state"]} state */
  #setState(state) {
    if (state === this.state) return;
    this.state = state;
    this.#onChange();
  }

  /** @param {RunEvent["event"]} event */
  #take(event) {
    const part = this.#parts.get("callId" in event ? event.callId : "step" in event ? event.step : "");
    const isOwn = event.runId === this.#runId;
    if (event.type === "text" && isOwn) {
      const text = part && "text" in part ? part : { element: box("markdown"), text: "", rendered: "" };
      // After a crash the model may say something else, and then the step's text starts again.
      text.text = (event.offset ? text.text : "") + event.text;
      this.#parts.set(event.step, text);
    } else if ((event.type === "tool_call" || event.type === "tool_result") && isOwn) {
      // A call that is refused has a result and no start.
      const call = part && "call" in part ? part.call : this.#addCall(event);
      if (event.type === "tool_result") call.setResult(event);
    } else if (event.type === "progress" && part && "call" in part) {
      part.call.setProgress(event.text);
    } else if (event.type === "interrupt") {
      this.#approvals.set(event.approval.id, approvalCard(this.#chat.client, event.approval));
    } else if (event.type === "lifecycle" && event.approval) {
      this.#approvals.delete(event.approval.id);
    } else if ((event.type === "kill" || event.type === "error") && isOwn) {
      this.#approvals.clear();
    }
    this.#renderSoon();
  }

  /** @param {ToolCallEvent | ToolResultEvent} event */
  #addCall(event) {
    const call = new ToolCallView(this.#chat, event.tool, "arguments" in event ? event.arguments : undefined);
    const [, round, position] = PLACE.exec(event.callId) ?? [];
    const at = Date.parse(event.timestamp);
    this.#parts.set(event.callId, { element: call.element, call, at, round, position: Number(position) });
    return call;
  }

  /**
   * The log has a round's calls from the start, and their results only when all are in. Until then, each shows
   * what the feed says of it. Returns the feed's calls that the log does not have.
   * @param {"running" | "waiting" | "stopped"} state That of a call which has no result yet.
   */
  #updateOpenCalls(state) {
    const openCalls = this.#openCalls();
    const unfinished = [...this.#parts.values()]
      .filter((part) => "call" in part)
      .filter((part) => part.at > this.#resultsLoggedAt);
    const twins = openCalls.length ? unfinished.filter((part) => part.round === unfinished[0]?.round) : [];
    openCalls.forEach((call, position) => {
      call.setState(state);
      const twin = twins.findLast((part) => part.position === position);
      if (twin) call.mirror(twin.call);
    });
    return new Set(unfinished.slice(twins.length));
  }

  #render() {
    if (this.state === "ended") return;
    const unloggedCalls = this.#updateOpenCalls(this.#approvals.size ? "waiting" : "running");
    const unlogged = [...this.#parts.values()].filter((part) =>
      "text" in part ? !this.#loggedTexts.has(part.text.trim()) : unloggedCalls.has(part),
    );
    for (const part of unlogged) {
      if ("text" in part && part.text !== part.rendered) {
        part.rendered = part.text;
        renderMarkdown(part.element, part.text);
      }
    }
    arrange(this.live, [...unlogged.map((part) => part.element), ...this.#approvals.values()]);
    this.#setState(this.#approvals.size ? "waiting" : "working");
  }

  /** @param {Run} run */
  #showEnd(run) {
    this.retry.hidden = run.status === "completed";
    const tokens = run.usage?.totalTokens;
    const text = joined(
      run.name,
      cost(run.usage),
      !!tokens && count(tokens, "token"),
      duration(run.createdAt, run.endedAt),
    );
    fill(this.footer, [
      !!this.last?.text && copyButton("Copy the reply", this.last.text),
      isAdmin(this.#chat.client)
        ? h("a", { href: href("runs", run.runId), title: "Show the run" }, text)
        : text,
    ]);
  }
}
