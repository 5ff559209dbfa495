// What models have cost: a chart by day, and tables by model and by owner.

/** @import { SpendEntry } from "../../protocol.js" */
/** @import { Screen } from "../routes.js" */
import { box, h } from "../dom.js";
import { cost, dollars } from "../format.js";
import { empty } from "../widgets.js";
import { figure, filter, page } from "./page.js";

const DAY_MS = 86_400_000;
const COLOURS = 5;
const MAX_ROWS = 20;

/** @typedef {{ costUsd: number, totalTokens: number, modelCalls: number, unpricedCalls: number }} Total */

/** @param {Screen} screen */
export async function spendScreen({ client, signal, query }) {
  const length = [7, 90].find((each) => String(each) === query.get("days")) ?? 30;
  const days = Array.from({ length }, (_, index) =>
    new Date(Date.now() - (length - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
  /** @type {SpendEntry[]} */
  const entries = [];
  /** @type {string | null | undefined} */
  let cursor;
  do {
    const found = await client.call("spend.list", { since: days[0], limit: 1000, cursor }, signal);
    entries.push(...found.items);
    cursor = found.nextCursor;
  } while (cursor);

  const period = filter("spend", query, "days", "Period", [
    ["30", "30 days"],
    ["7", "7 days"],
    ["90", "90 days"],
  ]);
  if (!entries.length) {
    return page(
      "Spend",
      [period],
      empty(
        "chart",
        "Nothing has been spent",
        "Each call to a model is counted here. Start a chat to make one.",
      ),
    );
  }
  const all = sum(entries);
  const figures = h(
    "dl",
    { className: "figures card large" },
    figure(`Last ${length} days`, cost(all)),
    figure("Today (UTC)", cost(sum(entries.filter(({ day }) => day === days.at(-1)))) || dollars(0)),
    figure("Model calls", all.modelCalls.toLocaleString()),
    figure("Tokens", all.totalTokens.toLocaleString()),
  );
  const models = totalsBy(entries, "model");
  const byDay = chart(
    entries,
    days,
    models.map(([name]) => name),
    all.costUsd ? "costUsd" : "totalTokens",
  );
  return page(
    "Spend",
    [period],
    figures,
    byDay,
    table("Model", models),
    table("Owner", totalsBy(entries, "owner")),
  );
}

/** @param {SpendEntry[]} entries @returns {Total} */
function sum(entries) {
  /** @param {keyof Total} field */
  const of = (field) => entries.reduce((total, { usage }) => total + (usage[field] ?? 0), 0);
  return {
    costUsd: of("costUsd"),
    totalTokens: of("totalTokens"),
    modelCalls: of("modelCalls"),
    unpricedCalls: of("unpricedCalls"),
  };
}

/** The dearest first. @param {SpendEntry[]} entries @param {"model" | "owner"} field */
function totalsBy(entries, field) {
  return [...Map.groupBy(entries, (entry) => entry[field])]
    .map(([name, own]) => /** @type {[string, Total]} */ ([name, sum(own)]))
    .sort(([, a], [, b]) => b.costUsd - a.costUsd || b.totalTokens - a.totalTokens);
}

/** The models past the dearest few share the last colour. @param {number} rank */
function swatch(rank) {
  return h("span", { className: "swatch", "data-series": String(Math.min(rank, COLOURS - 1)) });
}

/** @param {SpendEntry[]} entries @param {string[]} days @param {string[]} models @param {"costUsd" | "totalTokens"} measure */
function chart(entries, days, models, measure) {
  const byDay = Map.groupBy(entries, (entry) => entry.day);
  const totals = days.map((day) => sum(byDay.get(day) ?? [])[measure]);
  const peak = Math.max(...totals) || 1;
  const unit = 10 ** Math.floor(Math.log10(peak)) / 2;
  const top = Math.ceil(peak / unit) * unit;
  /** @param {number} value */
  const amount = (value) => (measure === "costUsd" ? dollars(value) : Math.round(value).toLocaleString());
  /** @param {string} day */
  const named = (day) =>
    new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

  const columns = days.map((day, index) => {
    const pieces = totalsBy(byDay.get(day) ?? [], "model")
      .sort(([a], [b]) => models.indexOf(a) - models.indexOf(b))
      .map(([model, total]) => {
        const piece = swatch(models.indexOf(model));
        piece.style.height = `${(100 * total[measure]) / top}%`;
        return piece;
      });
    const label = `${named(day)}: ${amount(totals[index])}`;
    return h("div", { className: "day", role: "img", ariaLabel: label, title: label }, ...pieces);
  });
  return h(
    "figure",
    { className: "chart card" },
    h("figcaption", {}, measure === "costUsd" ? "Cost by day (UTC)" : "Tokens by day (UTC)"),
    box("axis y", ...[top, top / 2, 0].map((value) => h("span", {}, amount(value)))),
    box("days", ...columns),
    box(
      "axis x",
      ...[0, days.length >> 1, days.length - 1].map((index) => h("span", {}, named(days[index]))),
    ),
  );
}

/** @param {"Model" | "Owner"} title @param {[string, Total][]} totals */
function table(title, totals) {
  const rows = totals.slice(0, MAX_ROWS).map(([name, total], rank) => {
    const numbers = [total.modelCalls.toLocaleString(), total.totalTokens.toLocaleString(), cost(total)];
    const cells = numbers.map((text) => h("td", { className: "right" }, text));
    return h("tr", {}, h("td", {}, title === "Model" && swatch(rank), name), ...cells);
  });
  const first = totals.length > MAX_ROWS ? `${title} (the dearest ${MAX_ROWS} of ${totals.length})` : title;
  const headings = ["Calls", "Tokens", "Cost"].map((text) => h("th", { className: "right" }, text));
  const head = h("thead", {}, h("tr", {}, h("th", {}, first), ...headings));
  return box("table card", h("table", {}, head, h("tbody", {}, ...rows)));
}
