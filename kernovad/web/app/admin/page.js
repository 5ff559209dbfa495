// The layout that an admin's screens share.

/** @import { Child } from "../dom.js" */
import { box, h } from "../dom.js";
import { href } from "../routes.js";
import { select } from "../widgets.js";

/** @param {string} title @param {Child[]} controls @param {Child[]} content */
export function page(title, controls, ...content) {
  const header = h("header", { className: "bar" }, h("h1", {}, title), box("controls", ...controls));
  return box("page", header, box("scroller", box("column", ...content)));
}

/**
 * A choice that is kept in the address, so that a reload or a link keeps it.
 * @param {string} screen @param {URLSearchParams} query @param {string} name @param {string} label
 * @param {[value: string, text: string][]} options The first is the default.
 */
export function filter(screen, query, name, label, options) {
  return select(label, options, query.get(name) ?? options[0][0], (value) => {
    location.hash = href(screen, "", { ...Object.fromEntries(query), [name]: value });
  });
}

/** @param {string} label @param {Child} value */
export function figure(label, value) {
  return !!value && box("figure", h("dt", {}, label), h("dd", {}, value));
}
