"""Memory, documents and the journal."""

from collections.abc import Callable
from typing import NamedTuple

from kernova_client.protocol.rules import Target
from kernovad.api.journal import JournalApi
from kernovad.api.memory import MemoryApi
from kernovad.api.rag import RagApi
from kernovad.automation import Registry
from kernovad.config.memory import MemorySettings
from kernovad.daemon.wiring.core import Core, Features
from kernovad.kinds.ask import ASK
from kernovad.memory import Documents, Journal, Memory, programs
from kernovad.memory.constitution import ConstitutionFile
from kernovad.memory.embedders.base import Embedder
from kernovad.memory.embedders.choice import choose_embedders
from kernovad.memory.file_actions import FileActions
from kernovad.memory.maintenance import Maintenance
from kernovad.memory.search.index import Index


class MemoryStores(NamedTuple):
    memory: Memory
    documents: Documents
    journal: Journal
    constitution: ConstitutionFile


def wire(
    core: Core, features: Features, targets: Registry, wrap_embedder: Callable[[Embedder], Embedder]
) -> MemoryStores:
    store, engine, models, settings = core.store, core.engine, core.models, core.settings.memory

    embedders = choose_embedders(core.settings, core.environ, core.peers.broadcast, models.embeddings)
    index = Index(store, *map(wrap_embedder, embedders))
    features.services.append(index.serve)
    features.closers.append(index.close)
    features.components["embedder"] = index.status
    features.problem_sources.append(index.problems)

    maintenance = Maintenance(store, models, settings)
    memory = Memory(store, index, maintenance, settings)
    documents = Documents(store, index, core.readers, core.settings.rag)
    features.services.append(documents.serve)
    file_actions = FileActions(store, core.readers, memory, documents, core.settings.limits.message_bytes)
    journal, constitution = Journal(store, index, models), ConstitutionFile(core.data_dir)
    for steps in (maintenance, journal, file_actions):
        steps.bind(engine)
    _add_targets(targets, settings)

    features.apis += [
        MemoryApi(store, engine, memory, index, constitution),
        RagApi(store, documents, index),
        JournalApi(engine, journal, models, settings.model),
    ]
    return MemoryStores(memory, documents, journal, constitution)


def _add_targets(targets: Registry, settings: MemorySettings) -> None:
    targets.watcher_action("memory", programs.REMEMBER_FILE)
    targets.watcher_action("ingest", programs.INGEST_FILE, existing=True)
    for cron, program in (
        (settings.decay_cron, programs.DECAY),
        (settings.cleanup_cron, programs.CLEANUP),
        (settings.consolidation_cron, programs.CONSOLIDATE),
    ):
        if cron:
            targets.schedule(program.kind, cron, program, programs.MaintenanceScope())
    if settings.thinking_cron:
        thinking = Target(ASK.kind, {"goal": settings.thinking_goal, "agent": None})
        targets.schedules["memory.think"] = (settings.thinking_cron, thinking)
