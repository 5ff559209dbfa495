// The frame around every screen: the sidebar, the state of the connection, and the choice of screen.

/** @import { Kernova } from "../kernova.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Screen } from "./routes.js" */
import { newId } from "../kernova.js";
import { approvalsScreen } from "./admin/approvals.js";
import { memoryScreen } from "./admin/memory.js";
import { problemsScreen } from "./admin/problems.js";
import { runsScreen } from "./admin/runs.js";
import { spendScreen } from "./admin/spend.js";
import { resendUnsent } from "./chat/outbox.js";
import { chatScreen } from "./chat/screen.js";
import { threadList } from "./chat/threads.js";
import { box, coalesced, fill, h, poll } from "./dom.js";
import { icon } from "./icons.js";
import { currentRoute, href, isAdmin, ownOwner } from "./routes.js";
import { signOut } from "./session.js";
import { toggleTheme } from "./theme.js";
import { empty, iconButton, messageOf, withCommands } from "./widgets.js";

const STATUS_POLL_MS = 10_000;

/** @type {Record<string, { label: string, icon: IconName, show(screen: Screen): Promise<HTMLElement> }>} */
const ADMIN_SCREENS = {
  approvals: { label: "Approvals", icon: "inbox", show: approvalsScreen },
  runs: { label: "Runs", icon: "runs", show: runsScreen },
  memory: { label: "Memory", icon: "memory", show: memoryScreen },
  problems: { label: "Problems", icon: "alert", show: problemsScreen },
  spend: { label: "Spend", icon: "chart", show: spendScreen },
};

/** @param {Kernova} client @param {string} token @param {AbortSignal} signal */
export function shell(client, token, signal) {
  const main = h("main", { tabIndex: -1 });
  const banner = h("p", { className: "offline", role: "status" });
  const menu = iconButton("menu", "Menu", () => setMenuOpen(menu.ariaExpanded !== "true"));
  const sidebar = h(
    "aside",
    { className: "sidebar", ariaLabel: "Sidebar" },
    box("brand", h("img", { src: "app/icon.svg", alt: "", width: 24, height: 24 }), "Kernova"),
    h("a", { className: "new-chat", href: href("chat") }, icon("plus"), "New chat"),
    isAdmin(client) && adminLinks(client, signal),
    threadList(client, signal),
    h(
      "footer",
      {},
      h("span", {}, isAdmin(client) ? "Admin" : ownOwner(client)),
      iconButton("theme", "Switch between light and dark", toggleTheme),
      iconButton("leave", "Sign out", () => signOut(token)),
    ),
  );
  const skip = h("button", { className: "skip", onclick: () => main.focus() }, "Skip to the content");
  const scrim = h("div", { className: "scrim", onclick: () => setMenuOpen(false) });
  const root = box("shell", skip, menu, sidebar, scrim, box("content", banner, main));
  let leaving = new AbortController();

  /** @param {boolean} isOpen */
  function setMenuOpen(isOpen) {
    menu.ariaExpanded = String(isOpen);
    root.classList.toggle("menu-open", isOpen);
  }

  async function show() {
    const { screen, id, query } = currentRoute();
    const admin = isAdmin(client) && Object.hasOwn(ADMIN_SCREENS, screen) ? ADMIN_SCREENS[screen] : undefined;
    if (location.hash.startsWith("#link=")) return;
    if (!admin && !(screen === "chat" && id)) return location.replace(href("chat", newId("chat")));
    leaving.abort();
    leaving = new AbortController();
    const context = { client, token, id, query, signal: AbortSignal.any([signal, leaving.signal]) };
    setMenuOpen(false);
    for (const link of sidebar.querySelectorAll("a")) {
      link.ariaCurrent = link.hash === (admin ? href(screen) : location.hash) ? "page" : null;
    }
    const content = await (admin?.show ?? chatScreen)(context).catch((error) =>
      box("page", empty("alert", "This cannot be shown", ...withCommands(messageOf(error)))),
    );
    if (context.signal.aborted) return;
    const focused = main.contains(document.activeElement) && document.activeElement?.ariaLabel;
    fill(main, [content]);
    // A filter that was just changed keeps the focus. On a phone, focus in a text box would raise the keyboard.
    const again = [...main.querySelectorAll("select, input")].find(
      (each) => focused && each.ariaLabel === focused,
    );
    const composer = matchMedia("(pointer: coarse)").matches
      ? null
      : main.querySelector(".composer textarea");
    /** @type {HTMLElement} */ (again ?? composer ?? main).focus();
  }

  menu.classList.add("menu");
  sidebar.onclick = ({ target }) =>
    void (target instanceof Element && target.closest("a") && setMenuOpen(false));
  root.onkeydown = (event) => void (event.key === "Escape" && setMenuOpen(false));
  addEventListener("hashchange", show, { signal });
  client.addEventListener("status", () => {
    fill(banner, [client.status === "reconnecting" && "The connection is lost. Reconnecting…"]);
  });
  resendUnsent(client);
  show();
  return root;
}

/** The links to an admin's screens, with counts of what needs attention. @param {Kernova} client @param {AbortSignal} signal */
function adminLinks(client, signal) {
  const counts = {
    approvals: h("span", { className: "count" }),
    problems: h("span", { className: "count" }),
  };
  const refresh = coalesced(async () => {
    const { pendingApprovals, problems } = await client.call("daemon.status", {}, signal);
    counts.approvals.textContent = String(pendingApprovals || "");
    counts.problems.textContent = String(problems.length || "");
    document.title = pendingApprovals ? `(${pendingApprovals}) Kernova` : "Kernova";
  }, 500);
  client.subscribe("approval.*", refresh, { signal }).then(refresh);
  poll(STATUS_POLL_MS, refresh, signal);
  const links = Object.entries(ADMIN_SCREENS).map(([name, screen]) =>
    h("a", { href: href(name) }, icon(screen.icon), screen.label, Reflect.get(counts, name)),
  );
  return h("nav", { ariaLabel: "Admin" }, ...links);
}
