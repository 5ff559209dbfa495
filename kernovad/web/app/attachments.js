// Files on their way to the daemon, and stored ones on the page.

/** @import { Kernova } from "../kernova.js" */
/** @import { Attachment } from "../protocol.js" */
import { box, fill, h } from "./dom.js";
import { bytes } from "./format.js";
import { icon } from "./icons.js";
import { button } from "./widgets.js";

/** @param {File} file @returns {Promise<Attachment>} */
export function attachmentOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}. A folder cannot be attached.`));
    reader.onload = () => {
      const data = String(reader.result).split(",")[1] ?? "";
      resolve({ name: file.name || "pasted", mediaType: file.type || undefined, size: file.size, data });
    };
    reader.readAsDataURL(file);
  });
}

/** A file's bytes, in base64. @param {Kernova} client @param {string} owner @param {Attachment} file */
export async function dataOf(client, owner, file) {
  return file.id ? (await client.call("attachment.get", { id: file.id, owner })).data : (file.data ?? "");
}

/** @param {string} data */
export function decoded(data) {
  return Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
}

/** The daemon takes an SVG for text, which is how a model reads it. @param {Attachment} file */
function typeOf({ name, mediaType }) {
  return /\.svg$/i.test(name) ? "image/svg+xml" : (mediaType ?? "");
}

/** @param {Attachment} file */
export function isImage(file) {
  return /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/.test(typeOf(file));
}

/** A `data:` address has no origin, so an SVG's scripts could reach nothing even in a tab of its own. @param {Attachment} file @param {string} data */
export function image(file, data) {
  return h("img", { src: `data:${typeOf(file)};base64,${data}`, alt: file.name });
}

/** A button that downloads a file. An image shows itself, once it is scrolled to. @param {Kernova} client @param {string} owner @param {Attachment} file */
export function fileButton(client, owner, file) {
  const element = button("", download, "file");
  async function download() {
    // Typed as bytes, so that no browser shows it as a page of this origin.
    const blob = new Blob([decoded(await dataOf(client, owner, file))], { type: "application/octet-stream" });
    const link = h("a", { href: URL.createObjectURL(blob), download: file.name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  element.title = `Download ${file.name}`;
  if (isImage(file)) {
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      fill(element, [image(file, await dataOf(client, owner, file))]);
    });
    observer.observe(element);
  }
  return fill(element, [icon("file"), h("span", {}, file.name), h("small", {}, bytes(file.size ?? 0))]);
}

/** @param {Kernova} client @param {string} owner @param {Attachment[]} [files] */
export function fileRow(client, owner, files = []) {
  return files.length > 0 && box("files", ...files.map((file) => fileButton(client, owner, file)));
}
