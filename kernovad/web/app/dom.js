// Building elements. Strings only ever become text nodes, so nothing here can turn data into markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element. A prop with a hyphen is an attribute, and any other is a property.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<HTMLElementTagNameMap[T]> & { [attribute: `${string}-${string}`]: string }} [props]
 * @param {Child[]} children
 */
export function h(tag, props, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(props ?? {})) {
    if (name.includes("-")) element.setAttribute(name, String(value));
    else if (value !== undefined) Reflect.set(element, name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

/** A `div` of a class. @param {string} className @param {Child[]} children */
export function box(className, ...children) {
  return h("div", { className }, ...children);
}

/** Make an element's children these, and leave alone those in place, which keep focus. @param {Element} parent @param {Element[]} children */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** Wrap slow work so that it never overlaps itself, and calls made meanwhile cause one more run. @param {() => unknown} work @param {number} pauseMs */
export function coalesced(work, pauseMs) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await work();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    } finally {
      isRunning = false;
    }
  };
}

/** Do some work at intervals while the page is visible. @param {number} ms @param {() => unknown} work @param {AbortSignal} signal */
export function poll(ms, work, signal) {
  const tick = () => document.hidden || work();
  const timer = setInterval(tick, ms);
  document.addEventListener("visibilitychange", tick, { signal });
  signal.addEventListener("abort", () => clearInterval(timer));
}
