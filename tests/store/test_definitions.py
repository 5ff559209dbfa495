from kernovad.automation.queue import TASKS, TaskOptions
from kernovad.definitions import Catalog


async def test_two_catalogs_of_one_kind_each_read_a_definition_as_their_own_type(daemon, app):
    await app.task("mail", print).ready()
    reader = daemon.core.store.reader

    for catalog, type in [(Catalog(TASKS.kind, object), dict), (TASKS, TaskOptions)]:
        assert [each.value.__class__ for each in catalog.named(reader, "mail")] == [type]
