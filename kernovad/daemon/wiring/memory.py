from kernova_client.protocol.rules import Target
from kernovad.api.journal import JournalApi
from kernovad.api.memory import MemoryApi
from kernovad.api.rag import RagApi
from kernovad.api.threads import ThreadApi
from kernovad.automation import Registry
from kernovad.config.memory import MemorySettings
from kernovad.daemon.core import Core
from kernovad.kinds.ask import ASK
from kernovad.memory import Documents, Journal, Memory, programs
from kernovad.memory.constitution import ConstitutionFile
from kernovad.memory.embedders.choice import choose_embedder
from kernovad.memory.search.index import Index
from kernovad.memory.upkeep import Upkeep
from kernovad.memory.watching import FileActions
from kernovad.memory.window import Windows


def wire(core: Core) -> None:
    store, engine, models, settings = core.store, core.engine, core.models, core.settings.memory

    index = Index(store, choose_embedder(core.settings, core.environ, core.peers.tell_everyone))
    core.services.append(index.serve)
    core.closers.append(index.close)
    core.components["embedder"] = index.status
    core.problems.append(index.problem)

    upkeep = Upkeep(store, models, settings)
    memory = core.parts.add(Memory(store, index, upkeep, settings))
    documents = core.parts.add(Documents(index, core.settings.rag))
    journal = core.parts.add(Journal(store, index, models))
    windows = core.parts.add(Windows(store, engine, models, settings))
    constitution = core.parts.add(ConstitutionFile(core.data_dir))
    for part in (
        upkeep,
        journal,
        windows,
        FileActions(memory, documents, core.settings.limits.message_bytes),
    ):
        part.bind(engine)
    _automate(core.parts[Registry], settings)

    core.apis += [
        MemoryApi(store, engine, memory, index, constitution),
        RagApi(store, documents, index),
        JournalApi(engine, journal, models, settings.model),
        ThreadApi(store, windows),
    ]


def _automate(registry: Registry, settings: MemorySettings) -> None:
    registry.watcher_action("memory", programs.REMEMBER_FILE)
    registry.watcher_action("ingest", programs.INGEST_FILE, existing=True)
    for cron, program in (
        (settings.decay_cron, programs.DECAY),
        (settings.cleanup_cron, programs.CLEANUP),
        (settings.consolidation_cron, programs.CONSOLIDATE),
    ):
        if cron:
            registry.schedule(program.kind, cron, program, programs.Sweep())
    if settings.thinking_cron:
        thinking = Target(ASK.kind, {"goal": settings.thinking_goal, "agent": None})
        registry.schedules["memory.think"] = (settings.thinking_cron, thinking)
