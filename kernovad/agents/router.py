"""Routing: choosing the agent for an ask by matching words, with no model call."""

import functools
import re
from collections import Counter

import apsw

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.base import DEFAULT
from kernovad.agents.catalog import AGENTS, ASSISTANT, built_in_assistant
from kernovad.store import Reader
from kernovad.threads import threads

_CAPABILITY_WEIGHT = 3
# Routing happens inside a transaction, so a long goal is judged by its opening.
_GOAL_CHARS = 2000
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_STOP_WORDS = """a about all an and any are as at be but by can could do does for from get had has have help how
    i if in into is it its me my no not of on or our please s should so some t than that the their them then
    there these they this to us was we were what when where which who why will with would you your"""


def route(
    db: Reader, *, goal: str, name: str | None, app: str, only_there: bool, owner: str, thread_id: str | None
) -> Agent:
    """The agent named; else the thread's; else the best match; else the app's first; else the built-in one."""
    if name:
        return named_agent(db, name, app, only_there=only_there)

    own = [definition.value for definition in AGENTS.all(db, app)]
    if len(own) == 1:
        return own[0]
    last = threads.agent_of(db, owner, thread_id) if thread_id else None
    # Threads are daemon-wide, but an app with agents of its own never runs another's by accident.
    if last and (last[0] == app or not (own or only_there)) and (found := AGENTS.get(db, *last)):
        return found.value
    candidates = own if own or only_there else [definition.value for definition in AGENTS.all(db)]
    return _best_match(goal, candidates) or (own[0] if own else built_in_assistant(app))


def named_agent(db: Reader, name: str, app: str, *, only_there: bool) -> Agent:
    if name == ASSISTANT:
        found = AGENTS.find(db, app, name, only_there=only_there or app != DEFAULT)
        return found.value if found else built_in_assistant(app)
    return AGENTS.require(db, app, name, only_there=only_there).value


def _best_match(goal: str, agents: list[Agent]) -> Agent | None:
    """Each word of the goal is shared out among the agents that have it. A tie goes to the first defined."""
    words = _stems(goal[:_GOAL_CHARS]) - _stems(_STOP_WORDS) if agents else frozenset()
    matches = [_matches(words, agent) for agent in agents]
    holders = Counter(word for match in matches for word in match)
    scores = [sum(weight / holders[word] for word, weight in sorted(match.items())) for match in matches]
    return agents[scores.index(max(scores))] if any(scores) else None


def _matches(words: frozenset[str], agent: Agent) -> dict[str, int]:
    described = dict.fromkeys(words & _stems(agent.description), 1)
    return described | dict.fromkeys(words & _stems(" ".join(agent.capabilities)), _CAPABILITY_WEIGHT)


@functools.lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """Words without case, accents or English endings; and for scripts that have no spaces, pairs of letters."""
    pairs = {run[at : at + 2] for run in _UNSPACED.findall(text) for at in range(len(run) - 1)}
    spaced = _UNSPACED.sub(" ", text).encode()
    found = _tokenizer()(spaced, apsw.FTS5_TOKENIZE_DOCUMENT, None)
    return frozenset(str(token[-1]) for token in found) | pairs


@functools.cache
def _tokenizer() -> "apsw.FTS5Tokenizer":
    return apsw.Connection(":memory:").fts5_tokenizer("porter", ["unicode61", "remove_diacritics", "2"])
