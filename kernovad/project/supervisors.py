"""All of a daemon's supervisors.

They belong to the operating-system process, and survive a reload of the settings. So a host is still there
afterwards, with the results of the calls that it was running.
"""

import asyncio
from collections.abc import Iterator, Mapping
from pathlib import Path

from kernova_client._wire import SOCKET_NAME
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.plugins import PLUGIN_APP_PREFIX
from kernovad import definitions
from kernovad.project.origins import Origin, Project, installed_plugins
from kernovad.project.supervisor import Supervisor
from kernovad.store import Store, Tx


class Supervisors:
    def __init__(self, data_dir: Path, environ: Mapping[str, str]) -> None:
        self.by_app: dict[str, Supervisor] = {}
        self._data_dir = data_dir
        self._environ = environ

    async def open(self, store: Store, project: Path | None) -> None:
        """Find what there is to serve, and forget the plugins that have been uninstalled."""
        origins: list[Origin] = [*await asyncio.to_thread(installed_plugins)]
        if project:
            origins.append(Project(project, self._data_dir))
        wanted = {origin.app: origin for origin in origins}
        for app in self.by_app.keys() - wanted.keys():
            await self.by_app.pop(app).close()
        url = f"unix://{self._data_dir.absolute() / SOCKET_NAME}"
        for app, origin in wanted.items():
            self.by_app.setdefault(app, Supervisor(origin, url, self._environ)).begin(origin)

        def forget(tx: Tx) -> None:
            for app in gone:
                definitions.remove_app(tx, app)

        if gone := definitions.app_names(store.reader, PLUGIN_APP_PREFIX) - wanted.keys():
            await store.write(forget)

    async def serve(self, store: Store) -> None:
        async with asyncio.TaskGroup() as tasks:
            for supervisor in self.by_app.values():
                tasks.create_task(supervisor.serve(store))

    async def settled(self) -> None:
        for supervisor in self.by_app.values():
            await supervisor.settled.wait()

    def reload(self) -> None:
        for supervisor in self.by_app.values():
            supervisor.reload()

    def problems(self) -> Iterator[Problem]:
        for supervisor in self.by_app.values():
            if message := supervisor.describe_problem():
                yield Problem(f"{supervisor.origin.kind}_failed", message, "`kernovad logs` has the details.")

    def project_status(self) -> dict[str, object] | None:
        supervisor = self.by_app.get(Project.app)
        if supervisor is None or not isinstance(supervisor.origin, Project):
            return None
        return {
            "path": str(supervisor.origin.path),
            "serving": supervisor.is_serving,
            "definitions": supervisor.definitions,
            "problem": supervisor.problem,
            "draining": supervisor.draining,
        }

    async def aclose(self) -> None:
        await asyncio.gather(*(supervisor.close() for supervisor in self.by_app.values()))
