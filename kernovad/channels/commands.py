"""The slash commands of every chat, and of the dashboard."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kernova_client.errors import InvalidParams
from kernova_client.protocol.messages import ToolCall
from kernovad import clock
from kernovad.approvals import table as approvals
from kernovad.budgets import ledger
from kernovad.channels import conversations, decisions, programs
from kernovad.channels.adapter import Choice
from kernovad.channels.programs import AgentOutcome, Command
from kernovad.config.zone_names import zone_name
from kernovad.engine import Run, runs, signal, steps
from kernovad.engine.finalizer import Finalizer
from kernovad.kinds import preview
from kernovad.kinds.ask import ASK
from kernovad.store import Reader, Tx
from kernovad.threads import turns
from kernovad.timezones import Timezones

HELP = {
    "stop": "Stop the work in progress, and say what it has done",
    "new": "Start a new conversation. Memories and reminders stay",
    "usage": "Show what today has cost",
    "timezone": "Show your time zone, or set it: /timezone Europe/Oslo",
    "approve": "Approve what is waiting",
    "always": "Approve it, and the same call from now on",
    "deny": "Deny it",
    "help": "List these commands",
}
DECISIONS: dict[str, Choice] = {"approve": "approve", "always": "always", "deny": "deny"}

# Slack keeps whatever starts with a slash for itself, so `!` serves too.
_COMMAND = re.compile(r"[/!](?P<name>[a-z]+)[.!,:;。]*")
_ANSWERS = {"yes": "approve", "yes please": "approve", "no": "deny", "no thanks": "deny"}
_TAKE_ARGUMENTS = ("timezone", "start", *DECISIONS)
_APPROVAL_ID = re.compile(r"\bapr_\w+")
_MAX_LISTED = 20


class CommandSender(NamedTuple):
    owner: str
    thread_id: str | None
    name: str
    """Whom a decision is recorded as made by."""
    may_decide: bool
    address: str | None = None
    """That of their chat, if it is on a channel."""
    guest: str | None = None
    """Their own owner, unless they are the operator. In a room, `owner` is the room."""


def parse_command(text: str) -> Command | None:
    """Anything else that starts with a slash, such as a path, is an ordinary message."""
    first, *rest = text.strip().split(maxsplit=1) or [""]
    found = _COMMAND.fullmatch(_folded(first))
    if found is None:
        return None
    command = Command(found["name"], "".join(rest))
    is_known = command.name in HELP or command.name == "start"
    if not is_known or (command.argument and command.name not in (*_TAKE_ARGUMENTS, "stop")):
        return None
    return command


def parse_bare_decision(db: Reader, text: str, address: str, *, answers_last: bool) -> Command | None:
    """`approve` alone is a decision only where one has been asked for, and `yes` only straight after the question.

    `answers_last` is false if the text may be meant for another person, or for an older message.
    """
    word = _bare(text)
    if answers_last and word in _ANSWERS and (approval := decisions.asked_last_at(db, address)):
        return Command(_ANSWERS[word], approval.id)
    return Command(word) if word in DECISIONS and decisions.asked_at(db, address) else None


def parse_reply(text: str, approval_id: str, *, is_whole: bool) -> Command | None:
    """A decision in reply to a question is about that question, and never about another that waits.

    `is_whole` is false if the message goes on after the text, which may qualify a `yes`.
    """
    word = _bare(text)
    name = word if word in DECISIONS else _ANSWERS.get(word) if is_whole else None
    command = Command(name) if name else parse_command(text)
    if command and command.name in DECISIONS and not _APPROVAL_ID.search(command.argument):
        return Command(command.name, f"{approval_id} {command.argument}")
    return command


def _bare(text: str) -> str:
    return " ".join(_folded(text).replace(",", " ").split()).rstrip(".!。")


def _folded(text: str) -> str:
    """Chinese and Japanese keyboards type full-width letters and marks."""
    return unicodedata.normalize("NFKC", text).lower()


class Commands:
    def __init__(self, finalizer: Finalizer, timezones: Timezones) -> None:
        self._finalizer = finalizer
        self._timezones = timezones

    def run(self, tx: Tx, sender: CommandSender, command: Command) -> str:
        """Carry a command out, and return the reply, in Markdown."""
        actions: dict[str, Callable[[Tx, CommandSender, Command], str]] = {
            "stop": self._stop,
            "new": self._new,
            "usage": _usage,
            "timezone": self._timezone,
            **dict.fromkeys(DECISIONS, _decide),
        }
        try:
            with tx.savepoint():
                return actions.get(command.name, _help)(tx, sender, command)
        except InvalidParams as error:
            return error.message

    def _stop(self, tx: Tx, sender: CommandSender, _command: Command) -> str:
        return self._cancel_work(tx, sender) or "Nothing is running."

    def _cancel_work(self, tx: Tx, sender: CommandSender) -> str | None:
        working = _unfinished(tx, sender)
        if not working:
            return None
        done: list[str] = []
        unknown: list[str] = []
        for call, has_ended in (each for run in working if run.kind == ASK.kind for each in _calls(tx, run)):
            (done if has_ended else unknown).append(_call_line(call))
        unknown += [f"- The background {run.kind} `{run.name}`" for run in working if run.kind != ASK.kind]

        # The reply to the command stands in for the answers that will not come.
        for run in working:
            if found := conversations.message_behind(tx, run):
                signal(tx, found[0].id, programs.ANSWER_KEY, AgentOutcome())
        for run in working:
            self._finalizer.cancel(tx, run)
        sections = [
            _section("These calls had ended, and what they did stays done:", done),
            _section("These were cut off, and may or may not have taken effect:", unknown),
        ]
        return "\n\n".join(
            ["Stopped." if done or unknown else "Stopped. No tool had run.", *filter(None, sections)]
        )

    def _new(self, tx: Tx, sender: CommandSender, _command: Command) -> str:
        stopped = self._cancel_work(tx, sender)
        # The chat keeps its thread's name. What was said so far goes on under another, where it can be searched.
        tx.execute(
            "UPDATE threads SET name = name || '/' || ? || '/' || id WHERE owner = ? AND name = ?",
            (f"{clock.moment(tx.now):%Y-%m-%d}", sender.owner, sender.thread_id),
        )
        return "\n\n".join(filter(None, [stopped, "This is a new conversation."]))

    def _timezone(self, tx: Tx, sender: CommandSender, command: Command) -> str:
        if not command.argument:
            current = self._timezones.name_of(sender.owner, sender.guest)
            return f"Your time zone is `{current}`. To change it, send `/timezone Europe/Oslo` or the like."
        self._timezones.set(tx, sender.owner, command.argument)
        return f"Your time zone is now `{zone_name(command.argument)}`. What is already scheduled keeps its time."


def _help(_tx: Tx, _sender: CommandSender, _command: Command) -> str:
    lines = "\n".join(f"/{name}: {meaning}." for name, meaning in HELP.items())
    return f"Write to me as you would to a person. A message that you send while I work steers that work.\n\n{lines}"


def _usage(tx: Tx, sender: CommandSender, _command: Command) -> str:
    spent = ledger.of_owner(tx, sender.owner, tx.now // ledger.DAY_MS)
    unpriced = f" That leaves out {spent.unpriced_tokens:,} tokens of unknown price." * bool(
        spent.unpriced_tokens
    )
    return f"Today (UTC): {spent.tokens:,} tokens, for ${spent.usd:.4f}.{unpriced}"


def _decide(tx: Tx, sender: CommandSender, command: Command) -> str:
    if not sender.may_decide:
        return decisions.NOT_AN_APPROVER
    choice, reason = DECISIONS[command.name], _APPROVAL_ID.sub("", command.argument).strip()
    if choice != "deny" and reason.lower() == "always":
        choice, reason = "always", ""
    if choice != "deny" and reason:
        return f"`/{command.name}` takes only an approval's id, so nothing was decided."
    if named := _APPROVAL_ID.search(command.argument):
        return decisions.decide(tx, named[0], choice, sender.name, reason)

    if sender.address:
        waiting = decisions.asked_at(tx, sender.address)
    else:
        found = (each for run in _unfinished(tx, sender) for each in approvals.pending_under(tx, run.id))
        waiting = list({each.id: each for each in found}.values())
    if len(waiting) == 1:
        return decisions.decide(tx, waiting[0].id, choice, sender.name, reason)
    choices = [f"- `/{command.name} {each.id}`: {each.message}" for each in waiting]
    return _section("Several are waiting. Say which:", choices) or "Nothing is waiting for approval here."


def _unfinished(db: Reader, sender: CommandSender) -> list[Run]:
    """The thread's turns, and the work in progress that its earlier turns have left in the background."""
    sql = """SELECT run.id FROM runs AS run INDEXED BY runs_by_status CROSS JOIN runs AS root ON root.id = run.root_id
        WHERE run.status IN ('pending', 'running', 'waiting') AND run.owner = ?1 AND run.kind != 'send'
        AND (run.kind = 'ask' OR run.parent_key IS NULL) AND (run.started_at IS NOT NULL OR run.wake_at IS NULL)
        AND root.kind = 'ask' AND ?2 IN (root.input ->> 'threadId', root.input ->> '$.metadata.scheduledIn')
        ORDER BY run.seq"""
    return [runs.require(db, id) for (id,) in db.all(sql, (sender.owner, sender.thread_id))]


def _calls(db: Reader, run: Run) -> Iterator[tuple[ToolCall, bool]]:
    """The tool calls that went out, each with whether its outcome is known."""
    records = steps.of_run(db, run.id)
    begun = {turns.call_of(key) for key, record in records.items() if record.note}
    for number, round in enumerate(turns.rounds(records)):
        calls = round.reply.message.tool_calls if round.reply else []
        for n, (call, result) in enumerate(zip(calls, round.results, strict=True)):
            if turns.call_key(number, n) in begun or (result and not result.error):
                yield (
                    call,
                    result is not None and not (result.error and result.error.code == "outcome_unknown"),
                )


def _call_line(call: ToolCall) -> str:
    return f"- `{call.name} {preview(' '.join(call.arguments.replace('`', chr(39)).split()), 120)}`"


def _section(heading: str, items: list[str]) -> str | None:
    more = [f"- And {len(items) - _MAX_LISTED} more."] if len(items) > _MAX_LISTED else []
    return "\n".join([heading, *items[:_MAX_LISTED], *more]) if items else None
