// Markdown's blocks, as DOM nodes: paragraphs, headings, code, quotes, lists and tables.
// A block that is cut off, as while a reply streams, is shown as far as it goes.

import { box, fill, h } from "../dom.js";
import { copyButton } from "../widgets.js";
import { inline } from "./inline.js";

const MAX_NESTING = 12;
const MAX_COLUMNS = 64;
const FENCE = /^( *)(`{3,}(?!`)(?=[^`]*$)|~{3,})\s*(\S*)/;
const HEADING = /^ {0,3}(#{1,6}) +(.*)/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)([-*+]|\d{1,9}[.)])(?: +|$)/;

/** A block, and the index of the line after it. @typedef {[HTMLElement, number]} Parsed */
/** @typedef {(lines: string[], start: number, depth: number) => Parsed} Parser */

/** Show Markdown in an element. Blocks that have not changed stay, and so does a selection in them. @param {HTMLElement} element @param {string} text */
export function renderMarkdown(element, text) {
  const rendered = blocks(text.split(/\r?\n/), 0);
  const changed = rendered.findIndex((block, index) => !block.isEqualNode(element.childNodes[index]));
  const kept = changed < 0 ? rendered.length : changed;
  while (element.childNodes[kept]) element.lastChild?.remove();
  for (const block of rendered.slice(kept)) element.append(block);
  return element;
}

/** @param {string[]} lines @param {number} depth */
function blocks(lines, depth) {
  const found = [];
  for (let index = 0; index < lines.length; ) {
    if (lines[index].trim()) {
      const [block, next] = (parserAt(lines, index, depth) ?? paragraph)(lines, index, depth);
      found.push(block);
      index = next;
    } else index++;
  }
  return found;
}

/** @param {string[]} lines @param {number} index @param {number} depth @returns {Parser | undefined} */
function parserAt(lines, index, depth) {
  const line = lines[index];
  if (FENCE.test(line)) return fencedCode;
  if (HEADING.test(line)) return heading;
  if (RULE.test(line)) return () => [h("hr"), index + 1];
  if (depth < MAX_NESTING && QUOTE.test(line)) return quote;
  if (depth < MAX_NESTING && ITEM.test(line)) return list;
  const ruler = line.includes("|") && lines[index + 1]?.includes("|") ? cells(lines[index + 1]) : [];
  const isTable = ruler.length && ruler.length <= MAX_COLUMNS && ruler.every((cell) => /^:?-+:?$/.test(cell));
  return isTable ? table : undefined;
}

/** The index of the first line from `start` that fails a test. @param {string[]} lines @param {number} start @param {(line: string, index: number) => unknown} test */
function endOf(lines, start, test) {
  let end = start;
  while (end < lines.length && test(lines[end], end)) end++;
  return end;
}

/** @param {string} line */
function indentOf(line) {
  return line.length - line.trimStart().length;
}

/** @type {Parser} */
function paragraph(lines, start, depth) {
  const end = endOf(lines, start + 1, (line, index) => line.trim() && !parserAt(lines, index, depth));
  const text = lines.slice(start, end).map((line) => line.trim());
  return [fill(h("p", { dir: "auto" }), inline(text.join("\n"))), end];
}

/** The page's own title is its `h1`, so these start lower. @type {Parser} */
function heading(lines, start) {
  const [, marks, text] = HEADING.exec(lines[start]) ?? [];
  const tag = /** @type {const} */ (["h2", "h3", "h4"])[marks.length - 1] ?? "h5";
  return [fill(h(tag, { dir: "auto" }), inline(text)), start + 1];
}

/** @type {Parser} */
function fencedCode(lines, start) {
  const [, indent, fence, language] = FENCE.exec(lines[start]) ?? [];
  const end = endOf(
    lines,
    start + 1,
    (line) => !(line.trim().startsWith(fence) && /^(`+|~+)$/.test(line.trim())),
  );
  const text = lines
    .slice(start + 1, end)
    .map((line) => line.slice(Math.min(indent.length, indentOf(line))))
    .join("\n");
  const bar = box("bar", h("span", {}, language), copyButton("Copy the code", text));
  return [box("code-block", bar, h("pre", { tabIndex: 0 }, h("code", {}, text))), end + 1];
}

/** @type {Parser} */
function quote(lines, start, depth) {
  const end = endOf(lines, start, (line) => QUOTE.test(line));
  const inner = lines.slice(start, end).map((line) => line.replace(QUOTE, ""));
  return [fill(h("blockquote"), blocks(inner, depth + 1)), end];
}

/** @type {Parser} */
function list(lines, start, depth) {
  const numberOf = (/** @type {string} */ line) => Number.parseInt(line, 10);
  const isOrdered = (/** @type {string} */ line) => /^ *\d/.test(line);
  const element = isOrdered(lines[start]) ? h("ol", { start: numberOf(lines[start]) }) : h("ul");
  let index = start;
  while (
    ITEM.test(lines[index] ?? "") &&
    !RULE.test(lines[index]) &&
    isOrdered(lines[index]) === isOrdered(lines[start])
  ) {
    const [marker = "", indent] = ITEM.exec(lines[index]) ?? [];
    const end = endOf(
      lines,
      index + 1,
      (line) => !line.trim() || indentOf(line) > indent.length + 1 || line[0] === "\t",
    );
    const first = lines[index]
      .slice(marker.length)
      .replace(/^\[([ xX])\] /, (_, mark) => (mark === " " ? "☐ " : "☑ "));
    const rest = lines
      .slice(index + 1, end)
      .map((line) => line.slice(Math.min(marker.length, indentOf(line))));
    element.append(fill(h("li"), blocks([first, ...rest], depth + 1)));
    index = end;
  }
  return [element, index];
}

/** @param {string} line */
function cells(line) {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** @type {Parser} */
function table(lines, start) {
  const end = endOf(lines, start + 2, (line) => line.includes("|"));
  const aligns = cells(lines[start + 1]).map((cell) =>
    cell.endsWith(":") ? (cell[0] === ":" ? "center" : "right") : "",
  );
  /** @param {"th" | "td"} tag @param {string} line */
  const row = (tag, line) =>
    fill(
      h("tr"),
      cells(line).map((cell, column) => fill(h(tag, { className: aligns[column] }), inline(cell))),
    );
  const body = lines.slice(start + 2, end).map((line) => row("td", line));
  const element = h("table", {}, h("thead", {}, row("th", lines[start])), fill(h("tbody"), body));
  return [h("div", { className: "table", tabIndex: 0 }, element), end];
}
