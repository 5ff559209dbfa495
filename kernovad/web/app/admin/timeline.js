// A run's steps, each a bar on the run's own span of time.

/** @import { Kernova } from "../../kernova.js" */
/** @import { Run, Step } from "../../protocol.js" */
import { arrange, box, h } from "../dom.js";
import { duration, joined } from "../format.js";
import { button, code, disclosure } from "../widgets.js";
import { modelCallActions } from "./model-call.js";

const PAGE = 100;
// The steps with which an agent's run keeps its thread in order. They matter only if they fail or wait.
const BOOKKEEPING = /^(turn|hear|results)\b/;

export class Timeline {
  element = box("timeline card rows");

  #client;
  /** By key. A row is kept while its step is unchanged, and so stays open. @type {Map<string, { state: string, row: HTMLElement, bar: HTMLElement }>} */
  #rows = new Map();
  #limit = PAGE;

  /** @param {Kernova} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {Run} run */
  update(run) {
    const steps = (run.steps ?? [])
      .filter((step) => !(run.kind === "ask" && step.status === "completed" && BOOKKEEPING.test(step.key)))
      .sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
    const start = Date.parse(run.createdAt);
    const end = run.endedAt ? Date.parse(run.endedAt) : Date.now();
    /** @param {string | null} time */
    const percent = (time) =>
      Math.max(0, Math.min(100, (100 * ((time ? Date.parse(time) : end) - start)) / (end - start || 1)));
    const rows = steps.slice(0, this.#limit).map((step) => {
      const { row, bar } = this.#rowOf(run, step);
      bar.style.left = `${percent(step.startedAt)}%`;
      bar.style.width = `${percent(step.endedAt) - percent(step.startedAt)}%`;
      return row;
    });
    const showMore = () => {
      this.#limit += PAGE;
      this.update(run);
    };
    if (steps.length > this.#limit) rows.push(button("Show more", showMore, "more"));
    arrange(this.element, rows.length ? rows : [h("p", { className: "meta" }, "It has taken no step yet.")]);
  }

  /** @param {Run} run @param {Step} step */
  #rowOf(run, step) {
    const state = `${step.status} ${step.attempt}`;
    const known = this.#rows.get(step.key);
    if (known?.state === state) return known;
    const bar = h("span", { "data-status": step.status, "data-kind": step.key.split(":")[0] });
    const took = step.endedAt ? duration(step.startedAt, step.endedAt) : "unfinished";
    const summary = [
      box(
        "what",
        h("code", {}, step.key),
        h("span", {}, joined(toolOf(run, step) ?? step.name, step.attempt > 1 && `attempt ${step.attempt}`)),
      ),
      box("track", bar),
      h("span", { className: "meta" }, step.status === "failed" ? "failed" : took),
    ];
    const row = disclosure("step", summary, () => [
      run.kind === "ask" && /^model:\d+$/.test(step.key) && modelCallActions(this.#client, run, step),
      step.error && code(step.error.message),
      step.result !== null && code(step.result),
    ]);
    this.#rows.set(step.key, { state, row, bar });
    return { row, bar };
  }
}

/** The name of the tool that a step of an agent's run called. @param {Run} run @param {Step} step @returns {string | undefined} */
function toolOf({ steps }, { key }) {
  const [, round, index] = /^tool:(\d+):(\d+)$/.exec(key) ?? [];
  return steps?.find((step) => step.key === `model:${round}`)?.result?.message?.toolCalls?.[index]?.name;
}
