"""Defining tasks, schedules, triggers, watchers and workflows."""

import os
from pathlib import Path
from typing import Any, TypeVar

from kernova_client._functions import Function, as_handler
from kernova_client._runtime.registry import Registry
from kernova_client._wire import build
from kernova_client.automation import ScheduleOptions, TaskOptions, TriggerDefinition, WatchOptions
from kernova_client.errors import InvalidParams
from kernova_client.protocol import schedules, tasks, triggers, watchers, workflows
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import new_id
from kernova_client.workflows import FunctionOptions, function_handler, function_params

F = TypeVar("F", bound=Function)


class Automation:
    def __init__(self, registry: Registry) -> None:
        self.rearms = True
        """Off while a project loads, which it does at every start: its one-shots must not fire each time."""
        self._registry = registry

    def add_task(self, name: str | None, options: TaskOptions, function: F) -> F:
        chosen = getattr(function, "__name__", "") if name is None else name
        params = build(tasks.DefineTask, name=chosen, **options)
        self._registry.define(tasks.DEFINE, params, Named("task", chosen), as_handler(function))
        return function

    def add_schedule(
        self, name: str, cron_or_delay: str | int, handler: Function | None, options: ScheduleOptions
    ) -> Any:
        """Define a schedule. If it has no handler, goal or workflow yet, return a decorator that takes the handler."""
        if not isinstance(cron_or_delay, str | int | float):
            raise InvalidParams(
                f"The schedule `{name}`: give a cron line, or a delay in milliseconds, and not {cron_or_delay!r}."
            )
        # The key stops a one-off schedule from being set again if the call is resent after a reconnection.
        timing = (
            {"cron": cron_or_delay}
            if isinstance(cron_or_delay, str)
            else {"delay_ms": cron_or_delay, "key": new_id("key"), "rearm": self.rearms}
        )
        params, named = (
            build(schedules.DefineSchedule, name=name, **timing, **options),
            Named("schedule", name),
        )

        def define(function: F) -> F:
            self._registry.define(schedules.DEFINE, params, named, as_handler(function))
            return function

        has_target = any(options.get(field) is not None for field in ("goal", "agent", "workflow"))
        if has_target and handler is not None:
            raise InvalidParams(
                f"The schedule `{name}`: give it a handler, a goal or a workflow, and only one."
            )
        if has_target:
            self._registry.define(schedules.DEFINE, params, named)
        elif handler is None:
            warning = f"The schedule `{name}` is not defined. Give it a handler, a `goal` or a `workflow`."
            return self._registry.decorator(define, warning)
        else:
            define(handler)
        return None

    def add_trigger(self, trigger: TriggerDefinition) -> None:
        self._registry.define(triggers.DEFINE, trigger._params, Named("trigger", trigger.name))

    def add_watcher(
        self, name: str, pattern: str | os.PathLike[str], action: str, options: WatchOptions
    ) -> None:
        glob = os.path.expanduser(pattern)  # noqa: PTH111 (Path.expanduser raises on a name such as `~*.tmp`)
        params = build(
            watchers.DefineWatcher, name=name, pattern=glob, cwd=str(Path.cwd()), action=action, **options
        )
        self._registry.define(watchers.DEFINE, params, Named("watcher", name))

    def add_workflow(self, params: workflows.DefineWorkflow) -> None:
        self._registry.define(workflows.DEFINE, params, Named("workflow", str(params.id)))

    def add_workflow_function(self, name: str | None, options: FunctionOptions, function: F) -> F:
        params = function_params(name, function, options)
        self._registry.define(
            workflows.DEFINE, params, Named("workflow", str(params.id)), function_handler(function)
        )
        return function
