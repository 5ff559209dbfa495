// The card on which an approval is read and decided, in a chat and in the inbox.

/** @import { Kernova } from "../kernova.js" */
/** @import { Approval, Decide } from "../protocol.js" */
import { newId, parseJson, stringifyJson } from "../kernova.js";
import { box, fill, h } from "./dom.js";
import { joined, readable, revealed, when } from "./format.js";
import { icon } from "./icons.js";
import { href, isAdmin } from "./routes.js";
import { badge, button, field, messageOf, withCommands } from "./widgets.js";

/** @param {Kernova} client @param {Approval} approval */
export function approvalCard(client, approval) {
  const isPending = approval.status === "pending";
  const card = h(
    "section",
    {
      className: "approval card",
      ariaLabel: `Approval for ${approval.tool}`,
      "data-status": approval.status,
    },
    h("header", {}, icon("inbox"), h("strong", {}, approval.tool), badge(approval.status)),
  );
  if (!isAdmin(client)) {
    card.append(h("p", {}, "This is waiting for an admin's approval. You can leave, and it will carry on."));
    return card;
  }
  const values = argumentList(approval.arguments);
  const about = joined(
    approval.owner !== "default" && `For ${approval.owner}`,
    `Asked ${when(approval.createdAt)}`,
    approval.decidedBy && `Decided by ${approval.decidedBy}`,
    isPending ? `Expires ${when(approval.expiresAt)}` : approval.decisionReason,
  );
  card.append(
    h("p", {}, ...withCommands(revealed(approval.message))),
    values,
    h("p", { className: "meta" }, `${about} · `, h("a", { href: href("runs", approval.runId) }, "Run")),
  );
  if (isPending) card.append(...controls(client, approval, values));
  return card;
}

/** @param {Record<string, unknown>} values */
export function argumentList(values) {
  const rows = Object.entries(values).flatMap(([name, value]) => [
    h("dt", {}, revealed(name)),
    h("dd", {}, revealed(readable(value))),
  ]);
  return fill(h("dl", { className: "arguments" }), rows);
}

/** @param {Kernova} client @param {Approval} approval @param {HTMLElement} values The list that the editor replaces. */
function controls(client, approval, values) {
  const asked = revealed(stringifyJson(approval.arguments, 2));
  const rows = Math.min(14, asked.split("\n").length + 1);
  const editor = h("textarea", { className: "code", value: asked, rows, spellcheck: false });
  const reason = h("input", { placeholder: "Reason (optional)", ariaLabel: "Reason" });
  const problem = h("p", { className: "problem", role: "alert" });

  /** @param {Decide["decision"]} decision @param {boolean} [always] */
  async function decide(decision, always) {
    try {
      const edited =
        decision === "approve" && editor.value !== asked ? parseArguments(editor.value) : undefined;
      const params = {
        id: approval.id,
        decision,
        arguments: edited,
        reason: reason.value.trim() || undefined,
      };
      // The card is about to go, and would take the keyboard's place with it.
      /** @type {HTMLElement | null} */ (problem.closest(".transcript, main"))?.focus({
        preventScroll: true,
      });
      await client.call("approval.decide", { ...params, always, key: newId("key") });
    } catch (error) {
      fill(problem, withCommands(messageOf(error)));
    }
  }

  const edit = button("Edit", () => {
    values.replaceWith(field("Arguments, as JSON", editor));
    edit.remove();
    editor.focus();
  });
  // These ask whether to repeat a call that may have been made, and not whether to allow one.
  const isRepeat = /unknown|mismatch/.test(approval.reason);
  const always = !isRepeat && button("Always allow", () => decide("approve", true));
  const canEdit = !isRepeat && Object.keys(approval.arguments).length > 0;
  const approve = button("Approve", () => decide("approve"), "primary");
  return [
    problem,
    box(
      "actions",
      approve,
      always,
      button("Deny", () => decide("deny")),
      canEdit && edit,
      reason,
    ),
  ];
}

/** @param {string} text */
function parseArguments(text) {
  let value;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new Error(`The arguments are not JSON: ${messageOf(error)}`);
  }
  if (value?.constructor !== Object) throw new Error("The arguments must be a JSON object, in braces.");
  return value;
}
