// What a window shows: a site, a process's own page, or a file.

/** @import { Attachment, Window } from "../../protocol.js" */
/** @import { Chat } from "../chat/screen.js" */
import { dataOf, decoded, fileButton, image, isImage } from "../attachments.js";
import { box, h } from "../dom.js";
import { code, empty } from "../widgets.js";

/** @param {Chat} chat @param {Window} window @param {string} title @param {AbortSignal} signal */
export async function windowContent(chat, { url, html, file }, title, signal) {
  if (file) return fileContent(chat, file, signal);
  if (url) return siteFrame(url, title);
  const frame = h("iframe", { title, src: "app/windows/frame.html" });
  frame.sandbox.add("allow-scripts", "allow-forms");
  frame.addEventListener("load", () => frame.contentWindow?.postMessage(html, "*"), { once: true });
  return frame;
}

/**
 * A site in a sandbox. It keeps its own origin, which it needs to load its modules and its manifest. That is never
 * this page's origin, whose pages also refuse to be framed, so it cannot reach the token.
 * @param {string} url @param {string} title
 */
export function siteFrame(url, title) {
  const { origin, protocol } = new URL(url);
  if (origin === location.origin || !/^https?:$/.test(protocol)) {
    throw new Error("A window cannot show the gateway's own address. Serve the page from another port.");
  }
  const frame = h("iframe", { title, referrerPolicy: "no-referrer" });
  frame.sandbox.add("allow-scripts", "allow-forms", "allow-same-origin");
  return Object.assign(frame, { src: url });
}

/** @param {Chat} chat @param {Attachment} file @param {AbortSignal} signal */
async function fileContent({ client, owner }, file, signal) {
  const type = file.mediaType ?? "";
  if (isImage(file)) return box("picture", image(file, await dataOf(client, owner, file)));
  if (/^text\/|json$/.test(type))
    return code(new TextDecoder().decode(decoded(await dataOf(client, owner, file))));
  if (type !== "application/pdf" || !navigator.pdfViewerEnabled) {
    return empty("file", "This browser cannot show the file", fileButton(client, owner, file));
  }
  // Browsers show no PDF in a sandbox. The blob's type keeps it from being taken for a page.
  const src = URL.createObjectURL(new Blob([decoded(await dataOf(client, owner, file))], { type }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  return h("iframe", { title: file.name, src });
}
