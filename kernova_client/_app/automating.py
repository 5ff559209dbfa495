"""Tasks, schedules, triggers and watchers."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, overload

from kernova_client._app.core import AppCore
from kernova_client._functions import Function, passing_input, to_json
from kernova_client._wire import build
from kernova_client.automation import (
    EnqueueOptions,
    ScheduleOptions,
    TaskOptions,
    TriggerActionDef,
    WatchOptions,
    define_trigger,
)
from kernova_client.errors import InvalidParams
from kernova_client.protocol import schedules, tasks, watchers
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import new_id

F = TypeVar("F", bound=Function)


class Automating(AppCore):
    async def enqueue(self, handler: str, payload: object = None, **options: Unpack[EnqueueOptions]) -> str:
        """Add a task to the queue, and return its id, which is a run id. It is on disk by then."""
        params = build(tasks.Enqueue, handler=handler, payload=to_json(payload), **options)
        return (await self._call(tasks.ENQUEUE, params)).run_id

    @overload
    def task(self, name: F, /, **options: Unpack[TaskOptions]) -> F: ...
    @overload
    def task(self, name: str, handler: Function, **options: Unpack[TaskOptions]) -> Self: ...
    @overload
    def task(self, name: str | None = None, **options: Unpack[TaskOptions]) -> Callable[[F], F]: ...
    def task(
        self,
        name: str | Function | None = None,
        handler: Function | None = None,
        **options: Unpack[TaskOptions],
    ) -> Any:
        """Serve the tasks of one name with `handler(payload)`. Also a decorator."""

        def define(function: F) -> F:
            chosen = name if isinstance(name, str) else getattr(function, "__name__", "")
            params = build(tasks.DefineTask, name=chosen, **options)
            self._define(tasks.DEFINE, params, Named("task", chosen), passing_input(function))
            return function

        if callable(name):
            return define(name)
        if handler is None:
            return self._decorator(define, f"The task `{name}` is not served. Give it a handler.")
        define(handler)
        return self

    @overload
    def schedule(
        self, name: str, cron_or_delay: str | int, handler: Function, **options: Unpack[ScheduleOptions]
    ) -> Self: ...
    @overload
    def schedule(self, name: str, cron_or_delay: str | int, **options: Unpack[ScheduleOptions]) -> Any: ...
    def schedule(
        self,
        name: str,
        cron_or_delay: str | int,
        handler: Function | None = None,
        **options: Unpack[ScheduleOptions],
    ) -> Any:
        """Call a handler, or start a `goal` or `workflow`, by a cron line or once after a delay in ms.

        Given none of the three, it is a decorator.
        """
        if not isinstance(cron_or_delay, str | int | float):
            raise InvalidParams(
                f"The schedule `{name}`: give a cron line, or a delay in milliseconds, and not {cron_or_delay!r}."
            )
        # The key keeps a one-shot from being armed again if the call is repeated after a reconnection.
        timing = (
            {"cron": cron_or_delay}
            if isinstance(cron_or_delay, str)
            else {"delay_ms": cron_or_delay, "key": new_id("key")}
        )
        params, named = (
            build(schedules.DefineSchedule, name=name, **timing, **options),
            Named("schedule", name),
        )

        def define(function: F) -> F:
            self._define(schedules.DEFINE, params, named, passing_input(function))
            return function

        has_target = any(options.get(field) is not None for field in ("goal", "agent", "workflow"))
        if has_target and handler is not None:
            raise InvalidParams(
                f"The schedule `{name}`: give it a handler, a goal or a workflow, and only one."
            )
        if has_target:
            self._define(schedules.DEFINE, params, named)
        elif handler is None:
            warning = f"The schedule `{name}` is not defined. Give it a handler, a `goal` or a `workflow`."
            return self._decorator(define, warning)
        else:
            define(handler)
        return self

    def trigger(
        self,
        name: str,
        pattern: str,
        action: TriggerActionDef | None = None,
        **options: Unpack[TriggerActionDef],
    ) -> Self:
        """Start a `goal` or `workflow` on each event that matches. Options may also come as one `action`."""
        define_trigger(name, pattern, **((action or {}) | options))._add_to(self)
        return self

    def watch(
        self, name: str, pattern: str | os.PathLike[str], action: str = "run", **options: Unpack[WatchOptions]
    ) -> Self:
        """Act on changes to the files that match a glob. A relative one starts from the working folder."""
        glob = os.path.expanduser(pattern)  # noqa: PTH111 (Path.expanduser raises on a name such as `~*.tmp`)
        params = build(
            watchers.DefineWatcher, name=name, pattern=glob, cwd=str(Path.cwd()), action=action, **options
        )
        self._define(watchers.DEFINE, params, Named("watcher", name))
        return self
