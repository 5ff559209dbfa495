// Signing in and out.

import { Kernova } from "../kernova.js";
import { box, fill, h } from "./dom.js";
import * as storage from "./storage.js";
import { field, messageOf, withCommands } from "./widgets.js";

const TOKEN = "kernova.token";

export const GATEWAY_URL = new URL(".", location.href).href;

/** @param {string} path @param {string} secret */
function post(path, secret) {
  return fetch(path, { method: "POST", headers: { Authorization: `Bearer ${secret}` } });
}

export function storedToken() {
  return localStorage.getItem(TOKEN);
}

/** If the page was opened by a link, trade its code for a token. Throws if the link is no good. */
export async function redeemLink() {
  const code = /^#link=([\w-]*)/.exec(location.hash)?.[1];
  if (code === undefined) return;
  const reply = await (await post("app/sign-in", code)).json();
  history.replaceState(null, "", location.pathname);
  if (reply.error) throw new Error(reply.error.message);
  localStorage.setItem(TOKEN, reply.token);
}

export function forgetToken() {
  localStorage.removeItem(TOKEN);
}

/** @param {string} token */
export async function signOut(token) {
  forgetToken();
  await Promise.allSettled([storage.clear(), post("app/sign-out", token)]);
  location.replace(location.pathname);
}

/** @param {string} [reason] Why the person is not signed in. */
export function signInScreen(reason = "") {
  const problem = h("p", { className: "problem", role: "alert" }, ...withCommands(reason));
  const input = h("input", { type: "password", required: true, autocomplete: "off", placeholder: "knv_…" });
  const form = h(
    "form",
    {},
    field("Or paste a token", input),
    h("button", { className: "primary" }, "Sign in"),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    const token = input.value.trim();
    try {
      const client = await Kernova.connect({ url: GATEWAY_URL, token });
      client.close();
      if (client.welcome.role === "worker")
        throw new Error("That is a worker's token. Use a user's or an admin's.");
      localStorage.setItem(TOKEN, token);
      location.reload();
    } catch (error) {
      fill(problem, [messageOf(error)]);
    }
  };
  return h(
    "main",
    { className: "sign-in" },
    box(
      "card",
      h("img", { src: "app/icon.svg", alt: "", width: 44, height: 44 }),
      h("h1", {}, "Sign in to Kernova"),
      problem,
      h("p", {}, "Run this where the daemon is. It opens a link that signs you in."),
      h("pre", { className: "code" }, "kernovad web"),
      form,
    ),
  );
}
