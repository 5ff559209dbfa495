// The address of each screen. They are in the fragment, so the gateway serves one page.

/** @import { Kernova } from "../kernova.js" */

/**
 * What a screen is given. Its signal aborts when the person leaves it.
 * @typedef {{ client: Kernova, token: string, signal: AbortSignal, id: string, query: URLSearchParams }} Screen
 */

/** @param {string} screen @param {string} [id] @param {Record<string, string | undefined>} [query] */
export function href(screen, id, query = {}) {
  const search = new URLSearchParams(
    /** @type {string[][]} */ (Object.entries(query).filter(([, value]) => value)),
  );
  return `#/${screen}${id ? `/${encodeURIComponent(id)}` : ""}${search.size ? `?${search}` : ""}`;
}

export function currentRoute() {
  const [, screen = "", id = "", search = ""] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, this takes a malformed escape as it stands.
  const decoded = new URLSearchParams(`id=${id.replace(/[+&]/g, encodeURIComponent)}`).get("id") ?? "";
  return { screen, id: decoded, query: new URLSearchParams(search) };
}

/** @param {Kernova} client */
export function isAdmin(client) {
  return client.welcome.role === "admin";
}

/** The owner whose chats the sidebar lists. @param {Kernova} client */
export function ownOwner(client) {
  return client.welcome.owner ?? "default";
}
