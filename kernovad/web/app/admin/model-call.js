// What can be done with one model call of a run: read its exact prompt, or run again from it.

/** @import { Kernova } from "../../kernova.js" */
/** @import { Message, Prompt, Run, Step } from "../../protocol.js" */
import { newId } from "../../kernova.js";
import { box, fill, h } from "../dom.js";
import { count, joined } from "../format.js";
import { href } from "../routes.js";
import { button, code, dialog, disclosure, field } from "../widgets.js";

/** @param {Kernova} client @param {Run} run @param {Step} step */
export function modelCallActions(client, { runId }, step) {
  const prompt = box("prompt stack");
  const show = button("Show the prompt", async () => {
    fill(prompt, promptParts(await client.call("run.prompt", { runId, step: step.key })));
    show.remove();
  });
  return box(
    "stack",
    box(
      "actions",
      show,
      button("Fork from here", () => askForFork(client, runId, step.key)),
    ),
    prompt,
  );
}

/** @param {Kernova} client @param {string} runId @param {string} at */
function askForFork(client, runId, at) {
  const model = h("input", { placeholder: "As before" });
  const instructions = h("textarea", { placeholder: "As before", rows: 5 });
  const about = h("p", {}, "A new run keeps the steps before this one, and goes on from here.");
  const fields = [about, field("Model", model), field("Instructions, in place of the agent's", instructions)];
  dialog(`Fork from ${at}`, fields, "Fork", async () => {
    const changes = {
      model: model.value.trim() || undefined,
      instructions: instructions.value.trim() || undefined,
    };
    const fork = await client.call("run.fork", { runId, at, ...changes, key: newId("key") });
    location.hash = href("runs", fork.runId);
  });
}

/** @param {Prompt} prompt */
function promptParts({ model, messages, tools, breakReason }) {
  const about = joined(
    `Sent to ${model}`,
    count(messages.length, "message"),
    breakReason && `not cached, for a change of ${breakReason}`,
  );
  return [
    h("p", { className: "meta" }, about),
    ...messages.map(promptMessage),
    disclosure("plain", [count(tools.length, "tool")], () => [code(tools)]),
    h("h3", {}, "The reply"),
  ];
}

/** @param {Message} message */
function promptMessage({ role, content, toolCalls = [], attachments = [] }) {
  const calls = toolCalls.map((call) => `${call.name}(${call.arguments})`);
  const heading = h("h3", {}, joined(role, ...attachments.map((file) => file.name)));
  return box("message", heading, code([content, ...calls].filter(Boolean).join("\n")));
}
