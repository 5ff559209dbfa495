"""Where a supervisor gets its code: the project folder, or an installed plugin."""

import asyncio
import importlib.metadata
import logging
from dataclasses import dataclass
from pathlib import Path

from kernova_client.protocol.plugins import PLUGIN_APP_PREFIX
from kernovad.project import folder
from kernovad.project.messages import Code, EntryPoint, Folder

ENTRY_POINT_GROUP = "kernova.plugins"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Project:
    path: Path
    data_dir: Path
    # The name does not depend on the path, so a project that is moved keeps its channels, cooldowns and runs.
    app = "project"
    kind = "project"
    title = "The project"

    async def read(self) -> Code:
        return await asyncio.to_thread(folder.read, self.path)

    async def last_good(self) -> Code | None:
        return await asyncio.to_thread(folder.kept, self.data_dir, self.path)

    async def remember(self, code: Code) -> None:
        assert isinstance(code, Folder)
        try:
            await asyncio.to_thread(folder.keep, self.data_dir, code)
        except OSError as error:
            log.warning("Cannot keep this version of the project for after a restart: %s", error)


@dataclass(frozen=True)
class Plugin:
    name: str
    target: str
    distribution: str
    version: str
    kind = "plugin"

    @property
    def app(self) -> str:
        return PLUGIN_APP_PREFIX + self.name

    @property
    def title(self) -> str:
        return f"The plugin `{self.name}`"

    async def read(self) -> Code:
        return EntryPoint(self.target)

    async def last_good(self) -> Code | None:
        return None

    async def remember(self, code: Code) -> None:
        """Does nothing, since an installed package has only one version."""


Origin = Project | Plugin


def installed_plugins() -> list[Plugin]:
    """Find the plugins from packages' metadata, without importing them. This blocks."""
    plugins: dict[str, Plugin] = {}
    for entry in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP):
        assert entry.dist
        plugin = Plugin(entry.name, entry.value, entry.dist.name, entry.dist.version)
        if (first := plugins.setdefault(plugin.name, plugin)) != plugin:
            log.warning(
                "%s is taken from %s, and not from %s", first.title, first.distribution, plugin.distribution
            )
    return sorted(plugins.values(), key=lambda plugin: plugin.name)
