// Numbers, times and values, as people read them.

/** @import { Usage } from "../protocol.js" */
import { stringifyJson } from "../kernova.js";

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} usd */
export function dollars(usd) {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  const digits = usd > 0 && usd < 0.1 ? 4 : 2;
  return `$${usd.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

/** A call whose price is not known is never shown as free. @param {Usage | null} usage */
export function cost(usage) {
  const { costUsd = 0, modelCalls = 0, unpricedCalls = 0 } = usage ?? {};
  if (!modelCalls) return "";
  if (unpricedCalls === modelCalls) return "price unknown";
  return dollars(costUsd) + (unpricedCalls ? ` + ${unpricedCalls} unpriced` : "");
}

/** @param {string} start @param {string | null} end */
export function duration(start, end) {
  const ms = Math.max(0, (end ? Date.parse(end) : Date.now()) - Date.parse(start));
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 3_600_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

/** The time, with its date unless that is today. @param {string} timestamp */
export function when(timestamp) {
  const [date, now] = [new Date(timestamp), new Date()];
  const day =
    date.toDateString() === now.toDateString()
      ? {}
      : /** @type {const} */ ({ month: "short", day: "numeric" });
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { ...day, year, hour: "numeric", minute: "2-digit" });
}

/** @param {number} size */
export function bytes(size) {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${Math.round(size / 1000)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

/** Text as it is, and anything else as JSON. @param {unknown} value */
export function readable(value) {
  return typeof value === "string" ? value : (stringifyJson(value, 2) ?? "");
}

/** Spell out the characters that are invisible or that reorder text, so that a value reads as what it is. @param {string} text */
export function revealed(text) {
  const hidden = /[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
  /** @param {string} unit */
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(hidden, (character) => character.split("").map(escaped).join(""));
}

/** The parts that are not empty, on one line. @param {(string | false | null | undefined)[]} parts */
export function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}
