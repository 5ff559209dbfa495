"""The options of tasks, schedules, triggers and watchers, and standalone trigger definitions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

from kernova_client._json import to_json
from kernova_client._wire import build
from kernova_client.protocol import triggers
from kernova_client.protocol.base import Priority
from kernova_client.protocol.schedules import Misfire, Overlap


class EnqueueOptions(TypedDict, total=False):
    priority: Priority
    max_retries: int
    delay_ms: int
    key: str | None
    owner: str | None
    run_id: str | None


class TaskOptions(TypedDict, total=False):
    concurrency: int | None
    timeout_ms: int | None
    idempotent: bool
    public: bool


class DaemonConfig(TypedDict, total=False):
    """What `serve` takes."""

    shutdown_timeout_ms: int
    heartbeat_interval_ms: int | None


class _RuleOptions(TypedDict, total=False):
    goal: str | None
    agent: str | None
    workflow: str | None
    description: str
    priority: Priority
    deliver_to: str | None
    owner: str | None


class ScheduleOptions(_RuleOptions, total=False):
    timezone: str | None
    misfire: Misfire
    overlap: Overlap
    idempotent: bool
    timeout_ms: int | None


class TriggerActionDef(_RuleOptions, total=False):
    filter: Mapping[str, Any]
    cooldown_ms: int
    cooldown_key: str | None


class WatchOptions(_RuleOptions, total=False):
    handler: str | None
    debounce_ms: int


@dataclass(frozen=True)
class TriggerDefinition:
    _params: triggers.DefineTrigger

    @property
    def name(self) -> str:
        return self._params.name


def define_trigger(name: str, event: str, **options: Unpack[TriggerActionDef]) -> TriggerDefinition:
    """Define a trigger, for `app.add`. `event` is a pattern, in which `*` matches any characters."""
    fields = {**options, "filter": to_json(options.get("filter") or {})}
    return TriggerDefinition(build(triggers.DefineTrigger, name=name, event=event, **fields))
