from kernovad.automation.queue import TASKS, TaskOptions
from kernovad.definitions import Catalog


async def test_two_catalogs_of_one_kind_each_read_a_definition_as_their_own_type(daemon, app):
    await app.task("mail", print).ready()
    reader = daemon.core.store.reader

    for catalog, type in [(Catalog(TASKS.kind, object), dict), (TASKS, TaskOptions)]:
        assert [each.value.__class__ for each in catalog.named(reader, "mail")] == [type]


async def test_a_rule_that_went_with_its_owner_can_be_defined_again(kernel):
    for _ in range(2):
        for changed in (True, False):
            defined = await kernel.schedules.define(
                name="news", cron="0 7 * * *", goal="Brief me", owner="ann"
            )
            assert defined.changed is changed
        await kernel.owners.remove("ann")
