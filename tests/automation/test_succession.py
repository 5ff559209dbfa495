"""A script with no `name` is one app to its rules and keys, from whichever release's folder it is run."""

import pytest

from kernova_client import ConfigError, Kernova
from tests.support.automation import firings, moment
from tests.support.waiting import eventually


def script(daemon, path):
    """An app as a script at this path has it when it gives no name."""
    return Kernova.create(url=daemon.url, name=path)


async def apps_of(proxy):
    return [rule.app for rule in (await proxy.list()).items]


async def test_each_release_takes_over_the_rules_of_the_one_before(daemon, kernel, caplog):
    for release in (1, 2, 3):
        async with script(daemon, f"/srv/releases/{release}/shop.py") as app:
            app.trigger("invoice", "order", goal=f"Send invoice, version {release}.")
            await app.schedule("daily", "@daily", lambda: None).ready()
        if release == 1:
            await kernel.schedules.pause("daily")
    await kernel.events.publish("order")
    await firings(kernel.triggers, "invoice", 1)
    await moment()

    assert [run.input["goal"][:24] for run in (await kernel.runs.list()).items] == [
        "Send invoice, version 3."
    ]
    assert [(each.app, each.paused) for each in (await kernel.schedules.list()).items] == [(app.name, True)]
    assert "takes the place of that of `/srv/releases/2/shop.py`" in caplog.text


async def test_in_a_rolling_deploy_the_rules_pass_when_the_old_release_leaves(daemon, kernel):
    async with script(daemon, "/srv/v1/shop.py") as old, script(daemon, "/srv/v2/shop.py") as new:
        for app in (old, new):
            await app.trigger("invoice", "order", goal="Send.").ready()
        assert await apps_of(kernel.triggers) == [old.name, new.name]
        await old.close()

        async def has_passed():
            return await apps_of(kernel.triggers) == [new.name]

        await eventually(has_passed)


@pytest.mark.parametrize(
    ("first", "second", "goal", "count"),
    [
        ("/home/ann/shop.py", "/opt/store.py", "Report.", 1),
        ("/home/ann/shop.py", "shop", "Report.", 1),
        ("/srv/shop/main.py", "/srv/blog/main.py", "Publish.", 2),
        ("/srv/shop.py", "/srv/blog.py", None, 2),
        ("shop", "blog", "Report.", 2),
    ],
)
async def test_only_the_same_rule_of_an_unnamed_app_is_superseded(daemon, kernel, first, second, goal, count):
    for name, own_goal in ((first, goal and "Report."), (second, goal)):
        async with script(daemon, name) as app:
            await app.schedule("daily", "@daily", None if goal else print, goal=own_goal).ready()

    assert len(await apps_of(kernel.schedules)) == count


async def test_an_upgrade_keeps_only_the_newest_of_the_rules_that_releases_have_stored(daemon, kernel):
    async with script(daemon, "/srv/1/shop.py") as old, script(daemon, "/srv/2/shop.py") as new:
        for app in (old, new):
            await app.trigger("invoice", "order", goal="Send.").ready()
        await daemon.core.store.write(
            lambda tx: tx.execute("INSERT INTO pending_upgrades VALUES ('supersede rules')")
        )
        await daemon.restart()
        assert await apps_of(kernel.triggers) == [new.name]


@pytest.mark.parametrize("main", ["/venv/bin/uvicorn", "/venv/lib/site-packages/gunicorn/__main__.py"])
async def test_under_a_launcher_a_definition_needs_a_name_and_an_ask_does_not(daemon, main):
    async with script(daemon, main) as app:
        assert (await app.ask("Hello")).success
        with pytest.raises(ConfigError, match="name="):
            app.trigger("invoice", "order", goal="Send.")


async def test_a_key_belongs_to_its_program(daemon):
    async def ids(*names):
        for name in names:
            async with script(daemon, name) as app:
                yield (await app.run("Report.", key="daily")).run_id, await app.enqueue("mail", key="order-1")

    asks, tasks = zip(
        *[each async for each in ids("shop", "blog", "shop", "/srv/1/a.py", "/srv/2/a.py")], strict=True
    )

    assert [asks.index(each) for each in asks] == [0, 1, 0, 3, 3]
    assert len(set(tasks)) == 1


async def test_a_key_that_was_stored_without_its_app_still_gives_that_apps_run(daemon, app):
    first = (await app.ask("Report.", key="daily")).run_id
    await daemon.core.store.write(lambda tx: tx.execute("UPDATE runs SET key = 'daily'"))
    assert (await app.submit("Report.", key="daily")).run_id == first
