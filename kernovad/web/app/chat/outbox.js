// Messages on their way to the daemon. Each is stored in the browser, with its key, until the daemon has it.

/** @import { Kernova } from "../../kernova.js" */
/** @import { Send } from "../../protocol.js" */
import { newId } from "../../kernova.js";
import { ownOwner } from "../routes.js";
import * as storage from "../storage.js";

/** @typedef {{ message: Send, storageKey: string[] }} Unsent */

/** Dispatches `change` when a message is added or has left. */
export const outbox = new EventTarget();

/** @type {Set<Send>} */
export const unsent = new Set();

/** The start of a storage key, so that one person's text is never shown to, or sent as, another. @param {Kernova} client */
export function signedInAs(client) {
  return `${client.welcome.role}:${ownOwner(client)}`;
}

/** Resolves when the daemon has stored the message, however long it is away. @param {Kernova} client @param {Send} request */
export async function send(client, request) {
  const message = { ...request, key: newId("key") };
  const storageKey = [signedInAs(client), "outbox", new Date().toISOString(), message.key];
  await storage.save(storageKey, { message, storageKey });
  await deliver(client, { message, storageKey });
}

/** Send what an earlier page left. A message that the daemon refuses becomes its chat's draft. @param {Kernova} client */
export async function resendUnsent(client) {
  /** @type {Unsent[]} */
  const left = await storage.loadAll([signedInAs(client), "outbox"]);
  const deliveries = left.map(async (each) => {
    try {
      await deliver(client, each);
    } catch (error) {
      const { owner, threadId, content, attachments } = each.message;
      const draftKey = [signedInAs(client), "draft", owner ?? "", threadId];
      if (!client.error) await storage.save(draftKey, { text: content, files: attachments });
      throw error;
    }
  });
  await Promise.all(deliveries);
}

/** @param {Kernova} client @param {Unsent} unsent */
async function deliver(client, { message, storageKey }) {
  unsent.add(message);
  outbox.dispatchEvent(new Event("change"));
  try {
    await client.call("thread.send", message);
  } finally {
    // If the token has expired, the message waits for the next sign-in.
    if (!client.error) await storage.remove(storageKey);
    unsent.delete(message);
    outbox.dispatchEvent(new Event("change"));
  }
}
