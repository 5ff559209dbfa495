// Markdown's inline syntax, as DOM nodes. HTML stays text, and nothing is fetched.

import { h } from "../dom.js";

const MAX_NESTING = 16;
const TOKEN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`+)/,
    /(?<image>!?)\[(?<label>(?:[^[\]]|\[[^[\]]*\]){0,1000})\]\(<?(?<target>(?:[^\s()<>]|\([^\s()]*\)){0,2000})>?(?: +"[^"\n]{0,500}")?\)/,
    /<(?<bracketed>(?:https?:\/\/|mailto:)[^\s<>]+)>/,
    /(?<bare>\bhttps?:\/\/(?:[^\s<>()`]|\([^\s<>()]*\)){1,2000}(?<![.,;:!?'"*_~\]]))/,
    /(?<delimiter>\*+|_+|~~)/,
    /&(?<entity>amp|lt|gt|quot|nbsp|#\d{1,6});/,
    /(?<lineBreak>\\?\n|<br ?\/?>)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

/** @param {string} text @param {boolean} [isInLink] @returns {Node[]} */
export function inline(text, isInLink = false) {
  /** @type {Node[]} */
  const nodes = [];
  /** Runs of `*`, `_` or `~` that emphasis may yet start from. @type {Opener[]} */
  const openers = [];
  const unclosedTicks = new Set();
  const tokens = new RegExp(TOKEN);
  let end = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const { escaped, ticks, image, label, target, bracketed, bare, delimiter, entity, lineBreak } =
      match.groups ?? {};
    if (match.index > end) nodes.push(new Text(text.slice(end, match.index)));
    if (ticks) {
      const closer = new RegExp(`(?<!\`)\`{${ticks.length}}(?!\`)`, "g");
      closer.lastIndex = tokens.lastIndex;
      const closing = unclosedTicks.has(ticks) ? null : closer.exec(text);
      if (closing) {
        nodes.push(h("code", {}, text.slice(tokens.lastIndex, closing.index).replace(/^ (.+) $/, "$1")));
        tokens.lastIndex = closer.lastIndex;
      } else {
        unclosedTicks.add(ticks);
        nodes.push(new Text(ticks));
      }
    } else if (delimiter) {
      emphasise(nodes, openers, delimiter, text[match.index - 1] ?? " ", text[tokens.lastIndex] ?? " ");
    } else if (lineBreak) {
      nodes.push(h("br"));
    } else if (escaped || entity) {
      nodes.push(new Text(escaped ?? ENTITIES[entity] ?? String.fromCodePoint(Number(entity.slice(1)))));
    } else if (isInLink) {
      nodes.push(new Text(label ?? match[0]));
    } else if (label === undefined) {
      nodes.push(link(bracketed ?? bare, [bracketed ?? bare]));
    } else {
      nodes.push(link(target, image ? [`Image: ${label || target}`] : inline(label, true)));
    }
    end = tokens.lastIndex;
  }
  if (end < text.length) nodes.push(new Text(text.slice(end)));
  return nodes;
}

/** @typedef {{ marks: Text, index: number }} Opener */

/**
 * Close what emphasis a run of marks can close, and keep the rest of it as a possible opener.
 * @param {Node[]} nodes @param {Opener[]} openers @param {string} run @param {string} before @param {string} after
 */
function emphasise(nodes, openers, run, before, after) {
  const mark = run[0];
  const isWord = (/** @type {string} */ character) => /[\p{L}\p{N}]/u.test(character);
  // Marks inside a word are a name such as snake_case, or arithmetic such as 2*3*4.
  const isLiteral = mark === "_" ? isWord(before) && isWord(after) : /\d\d/.test(before + after);
  const canClose = !isLiteral && /\S/.test(before) && (isWord(before) || !isWord(after) || after > "\u2e7f");
  let left = run.length;
  while (canClose && left) {
    const position = openers.findLastIndex((each) => each.marks.data[0] === mark);
    if (position < 0) break;
    const { marks, index } = openers[position];
    const used = Math.min(2, left, marks.length);
    const element = h(mark === "~" ? "del" : used === 2 ? "strong" : "em");
    for (const node of nodes.splice(index + 1)) element.append(node);
    nodes.push(element);
    marks.data = marks.data.slice(used);
    openers.length = position + (marks.length ? 1 : 0);
    left -= used;
  }
  if (!left) return;
  const marks = new Text(mark.repeat(left));
  const canOpen = !isLiteral && /\S/.test(after) && left <= 3 && openers.length < MAX_NESTING;
  if (canOpen) openers.push({ marks, index: nodes.length });
  nodes.push(marks);
}

/** A link, if it leads to the web or to mail. Otherwise only its words. @param {string} target @param {(Node | string)[]} content */
function link(target, content) {
  if (!/^(https?:\/\/|mailto:)/i.test(target)) return h("span", {}, ...content);
  return h("a", { href: target, title: target, target: "_blank", rel: "noopener noreferrer" }, ...content);
}
