import asyncio
from collections import Counter
from importlib import resources

import apsw
import pytest

from kernova_client.errors import StorageError
from kernovad.store import Store, Topic


@pytest.fixture
async def store(tmp_path):
    opened = Store(tmp_path / "kernova.db")
    yield opened
    await opened.close()


def add(name):
    return lambda tx: tx.execute("INSERT INTO owners (id) VALUES (?)", (name,))


def owners(store):
    return [name for (name,) in store.reader.all("SELECT id FROM owners")]


async def test_writes_share_a_commit_and_a_failing_one_undoes_only_itself(store, monkeypatch):
    commits, news, topic, commit = [], [], Topic("test"), store._commit
    monkeypatch.setattr(store, "_commit", lambda: commits.append(commit()))
    store.listen(topic, lambda name: news.append((name, owners(store))))

    def failing(tx):
        add("b")(tx)
        tx.notify(topic, "b")
        raise ValueError("no")

    writes = [store.write(add("a")), store.write(failing), store.write(lambda tx: tx.notify(topic, "c"))]
    outcomes = await asyncio.gather(*writes, return_exceptions=True)

    assert [type(outcome) for outcome in outcomes] == [int, ValueError, type(None)]
    assert (len(commits), news) == (1, [("c", ["a"])])


async def test_commits_are_synced_to_a_write_ahead_log(store):
    pragmas = await store.write(lambda tx: (tx.value("PRAGMA journal_mode"), tx.value("PRAGMA synchronous")))
    assert pragmas == ("wal", 2)


async def test_a_write_waits_for_a_lock_that_another_holds(store):
    other = apsw.Connection(str(store.path))
    other.execute("BEGIN IMMEDIATE")
    write = store.write(add("a"))
    await asyncio.sleep(0.1)
    assert not write.done()
    other.close()
    assert await write == 1


async def test_a_full_disk_fails_the_whole_batch_and_service_resumes(store):
    await store.write(lambda tx: tx.value(f"PRAGMA max_page_count = {tx.value('PRAGMA page_count')}"))
    refused = [store.write(add("small")), store.write(add("x" * 100_000))]
    held = asyncio.create_task(store.write_with_retry(add("y" * 100_000)))
    outcomes = await asyncio.gather(*refused, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [StorageError, StorageError]
    assert "full" in store.problem

    await asyncio.sleep(0.05)
    await store.write(lambda tx: tx.value("PRAGMA max_page_count = 1000000"))
    await held
    assert (owners(store), store.problem) == (["y" * 100_000], None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 9999", "format version 9999"),
        ("PRAGMA application_id = 7", "not a Kernova database"),
    ],
)
async def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, change, cause):
    path = tmp_path / "kernova.db"
    await Store(path).close()
    connection = apsw.Connection(str(path))
    connection.execute(change)
    connection.close()
    before = path.read_bytes()
    with pytest.raises(StorageError, match=cause):
        Store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "kernova.db").write_text("plain text " * 100)
    with pytest.raises(StorageError, match="not a database"):
        Store(tmp_path / "kernova.db")


async def test_a_flood_shares_one_commit_but_not_one_turn_of_the_loop(store, monkeypatch):
    commits, turn, ran_in, woken_in, commit = [], 0, [], [], store._commit
    monkeypatch.setattr(store, "_commit", lambda: commits.append(commit()))

    async def write():
        await store.write(lambda tx: ran_in.append(turn))
        woken_in.append(turn)

    flood = asyncio.gather(*(write() for _ in range(200)))
    while not flood.done():
        turn += 1
        await asyncio.sleep(0)

    assert len(commits) == 1
    assert [max(Counter(turns).values()) for turns in (ran_in, woken_in)] == [8, 8]


def test_no_two_migrations_have_one_number():
    files = (resources.files("kernovad.store") / "migrations").iterdir()
    numbers = sorted(int(file.name[:4]) for file in files if file.name.endswith(".sql"))
    assert numbers == list(range(1, len(numbers) + 1))


def cached_owners(db, lookups):
    def look_up():
        lookups.append(db)
        return [name for (name,) in db.all("SELECT id FROM owners")]

    return db.cache.get("owners", look_up)


async def test_a_cached_lookup_is_made_once_for_the_reader_and_the_writer(store):
    lookups = []
    await store.write(add("a"))

    assert cached_owners(store.reader, lookups) == ["a"]
    assert await store.write(lambda tx: cached_owners(tx, lookups)) == ["a"]
    assert len(lookups) == 1


@pytest.mark.parametrize(("fails", "after"), [(False, ["a"]), (True, [])])
async def test_the_cache_keeps_nothing_from_while_a_change_was_open(store, fails, after):
    seen = []
    cached_owners(store.reader, [])

    def change(tx):
        add("a")(tx)
        tx.cache.invalidate()
        seen.extend(cached_owners(db, []) for db in (tx, store.reader, tx))
        if fails:
            raise ValueError("no")

    await asyncio.gather(store.write(change), return_exceptions=True)

    assert seen == [["a"], [], ["a"]]
    assert cached_owners(store.reader, []) == after
