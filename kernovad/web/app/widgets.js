// The small parts that every screen is made of.

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
import { box, fill, h } from "./dom.js";
import { readable } from "./format.js";
import { icon } from "./icons.js";

const TOAST_MS = 8000;
const CLIP_CHARS = 20_000;

/** A button that ignores presses while its work goes on. @param {string} label @param {() => unknown} work */
export function button(label, work, className = "") {
  const element = h("button", { type: "button", className }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

/** @param {IconName} name @param {string} label @param {() => unknown} work */
export function iconButton(name, label, work) {
  return Object.assign(fill(button("", work, "icon-button"), [icon(name)]), {
    title: label,
    ariaLabel: label,
  });
}

/** Browsers give the clipboard only to pages on HTTPS or on this machine. @param {string} label @param {string} text */
export function copyButton(label, text) {
  const element = iconButton("copy", label, async () => {
    await navigator.clipboard.writeText(text);
    fill(element, [icon("check")]);
    setTimeout(() => fill(element, [icon("copy")]), 1500);
  });
  return window.isSecureContext && element;
}

/** @param {string} label @param {[value: string, text: string][]} options @param {string} value @param {(value: string) => void} onChange */
export function select(label, options, value, onChange) {
  const element = h(
    "select",
    { ariaLabel: label },
    ...options.map(([value, text]) => h("option", { value }, text)),
  );
  return Object.assign(element, { value, onchange: () => onChange(element.value) });
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", { className: "field" }, h("span", {}, label), control);
}

/** @param {string} status */
export function badge(status) {
  return h("span", { className: "badge", "data-status": status }, status);
}

/** A value as preformatted text. A long one is shown whole only on request. @param {unknown} value */
export function code(value) {
  const text = readable(value);
  const element = h("pre", { className: "code", tabIndex: 0 }, text.slice(0, CLIP_CHARS));
  if (text.length > CLIP_CHARS)
    element.append(
      "\n",
      button("Show the rest", () => fill(element, [text])),
    );
  return element;
}

/** A section whose body is made when it is first opened. @param {string} className @param {Child[]} summary @param {() => Child[]} body */
export function disclosure(className, summary, body) {
  const element = h("details", { className }, h("summary", {}, ...summary));
  element.addEventListener("toggle", () => element.append(box("body", ...body())), { once: true });
  return element;
}

/** What a screen with nothing to show says. @param {IconName} name @param {string} title @param {Child[]} advice */
export function empty(name, title, ...advice) {
  return box("empty", icon(name), h("h2", {}, title), h("p", {}, ...advice));
}

/** A message in which `backticks` mark commands, as the daemon's do. @param {string} text */
export function withCommands(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} message */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const element = h("div", { className: "toast", role: "alert" }, h("span", {}, ...withCommands(message)));
  element.append(iconButton("close", "Dismiss", () => element.remove()));
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** A modal form. It stays open, and shows the error, if `submit` throws. @param {string} title @param {Child[]} content @param {string} action @param {() => unknown} submit */
export function dialog(title, content, action, submit) {
  const problem = h("p", { className: "problem", role: "alert" });
  const confirm = h("button", { className: "primary" }, action);
  const actions = box(
    "actions",
    button("Cancel", () => element.close()),
    confirm,
  );
  const form = h("form", {}, h("h2", {}, title), ...content, problem, actions);
  const element = h("dialog", { ariaLabel: title, onclose: () => element.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit();
      element.close();
    } catch (error) {
      fill(problem, withCommands(messageOf(error)));
    }
    confirm.disabled = false;
  };
  document.body.appendChild(element).showModal();
}

/**
 * A list that loads one page, and a button for the next.
 * @template T
 * @param {HTMLElement} list
 * @param {(cursor?: string) => Promise<{ items: T[], nextCursor?: string | null }>} load
 * @param {(item: T) => HTMLElement} render
 * @param {HTMLElement} whenEmpty
 */
export async function paged(list, load, render, whenEmpty) {
  /** @type {string | undefined} */
  let cursor;
  const more = button("Show more", loadNext, "more");
  async function loadNext() {
    const page = await load(cursor);
    cursor = page.nextCursor ?? undefined;
    list.append(...page.items.map(render));
    more.hidden = !cursor;
    return page.items.length;
  }
  return (await loadNext()) ? box("paged", list, more) : whenEmpty;
}
