// Starts the app: signs in, connects, and shows the shell.

import { Kernova } from "../kernova.js";
import { fill, h } from "./dom.js";
import { forgetToken, GATEWAY_URL, redeemLink, signInScreen, storedToken } from "./session.js";
import { shell } from "./shell.js";
import { applyTheme } from "./theme.js";
import { messageOf, toast } from "./widgets.js";

/** @param {string} token @param {string} notice */
function start(token, notice) {
  const client = new Kernova({ url: GATEWAY_URL, token });
  const session = new AbortController();
  let isShown = false;
  client.addEventListener("status", () => {
    if (client.status === "closed") {
      session.abort();
      const wasSignedIn = storedToken() === token;
      if (wasSignedIn) forgetToken();
      const reason = wasSignedIn
        ? "You are signed out, because your token has expired or has been revoked."
        : "";
      fill(document.body, [signInScreen(notice || reason)]);
    } else if (!isShown && client.status === "connected") {
      isShown = true;
      fill(document.body, [shell(client, token, session.signal)]);
      if (notice) toast("That link has expired, or has been used. You are still signed in as before.");
      notice = "";
    } else if (!isShown) {
      fill(document.body, [
        h("p", { className: "offline", role: "status" }, "Cannot reach the daemon. Trying again…"),
      ]);
    }
  });
}

// Any call that fails, and has no better place to say so, says so here.
addEventListener("unhandledrejection", (event) => {
  const { name, code } = event.reason ?? {};
  if (name === "AbortError" || name === "KernovaError") event.preventDefault();
  const isClosing = name === "AbortError" || code === "daemon_unavailable" || code === "unauthorized";
  if (!isClosing) toast(messageOf(event.reason));
});
addEventListener("hashchange", () => location.hash.startsWith("#link=") && location.reload());

applyTheme();
const problem = await redeemLink().then(() => "", messageOf);
const token = storedToken();
if (token) start(token, problem);
else fill(document.body, [signInScreen(problem)]);
