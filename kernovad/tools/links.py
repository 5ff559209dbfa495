"""Which URLs a run was given, as opposed to those that a model wrote. Only a model's own URL can carry data out.

A URL is given if it stands whole in a request, an agent's instructions, an attachment, or a tool's result. A
result can echo what a model wrote earlier, so the URLs in a model's arguments are recorded too, and never count.
"""

import hashlib
import html
import re
import string
from collections.abc import Iterable, Iterator
from urllib.parse import quote, urljoin, urlsplit

from kernovad.engine import Run, runs
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Reader, Tx, dump, load

_URL = re.compile(r"https?://(?:(?!\]\()[^\s<>\"`\\|])+", re.IGNORECASE)
_BARE_URL = re.compile(r"(?<![\w@/.:-])(?:[\w-]{1,63}\.){1,8}[a-zA-Z]{2,24}(?::\d+)?(?:/[^\s<>\"`\\|]*)?")
_HREF = re.compile(r"""\b(?:href|src)=["']([^"'<>]{1,2000})["']""", re.IGNORECASE)
_TRAILING = ".,;:!?*_')]}"
_MAX_TRAILING = 4
_MAX_URL_CHARS = 8000

_AMONG = "IN (SELECT value FROM json_each(:runs))"
_ON_THREADS = "thread IN (SELECT value FROM json_each(:threads))"


def digest_of(url: str) -> bytes | None:
    """The same for two URLs that make the same request, whatever their scheme. None for what is no URL."""
    if len(url) > _MAX_URL_CHARS:
        return None
    try:
        parts = urlsplit(url)
        target = quote(f"{parts.path or '/'}?{parts.query}", safe=string.punctuation)
        key = f"{parts.netloc.rpartition('@')[0]}@{parts.hostname}:{parts.port or ''}{target}"
        return hashlib.blake2b(key.encode(), digest_size=16).digest()
    except ValueError:
        return None


def in_value(value: object, base_url: str | None = None) -> set[bytes]:
    """The URLs in any string of a JSON value. Links in raw HTML are resolved against `base_url`."""
    found: set[str] = set()
    for text in _strings(value):
        # A JSON document may arrive as text, with its escapes.
        found.update(_URL.findall(text.replace("\\/", "/").replace("\\u0026", "&")))
        if base_url:
            found.update(_joined(base_url, href) for href in _HREF.findall(text))
    return _digests(found)


def give(tx: Tx, run: Run, digests: Iterable[bytes]) -> None:
    """Record the URLs in a result, less any that a model of this owner has made up."""
    _insert(tx, run, (each for each in digests if not _is_made_up(tx, run.owner, each)), is_given=True)


def give_requested(tx: Tx, run: Run, url: str) -> None:
    """A URL that has been requested says nothing new the second time, as when a long page is read in parts."""
    _insert(tx, run, filter(None, [digest_of(url)]), is_given=True)


def note_written(tx: Tx, run: Run, digests: set[bytes]) -> None:
    """Record the URLs in a call's arguments, unless the model only copied them."""
    if digests:
        _insert(tx, run, digests - _given(tx, run, digests), is_given=False)


def is_given(db: Reader, run: Run, url: str) -> bool:
    digest = digest_of(url)
    return digest is not None and bool(_given(db, run, {digest}))


def related_runs(db: Reader, run: Run) -> tuple[list[str], list[int]]:
    """The runs whose text may have reached this one, and their threads."""
    upstream = runs.sources(db, run.id)
    names = {load(each.input, AskInput).thread_id for each in upstream if each.kind == ASK.kind}
    ids, threads = [id for each in upstream for id in (each.id, each.root_id)], []
    for name in filter(None, names):
        ids += [each.id for each in runs.unfinished_on_thread(db, run.owner, name)]
        threads += db.all("SELECT id FROM threads WHERE owner = ? AND name = ?", (run.owner, name))
    bindings = {"threads": dump([id for (id,) in threads])}
    sql = f"SELECT DISTINCT root_id FROM messages JOIN runs ON runs.id = run_id WHERE {_ON_THREADS}"
    return ids + [id for (id,) in db.all(sql, bindings)], [id for (id,) in threads]


def _given(db: Reader, run: Run, wanted: set[bytes]) -> set[bytes]:
    ids, threads = related_runs(db, run)
    bindings = {"runs": dump(ids), "threads": dump(threads)}
    sql = f"SELECT 1 FROM links WHERE root_id {_AMONG} AND digest = :digest AND is_given"
    found = {each for each in wanted if db.value(sql, bindings | {"digest": each})}
    if found != wanted:
        requests = list(_strings(_requests(db, bindings)))
        found |= in_value(requests) | _digests(
            f"https://{url}" for each in requests for url in _BARE_URL.findall(each)
        )
    if not wanted <= found:
        attached = in_value(_attachment_texts(db, bindings)) & wanted
        found |= {each for each in attached if not _is_made_up(db, run.owner, each)}
    return found & wanted


def _requests(db: Reader, bindings: dict[str, str]) -> list[object]:
    """What people and their programs wrote: runs' inputs, agents' instructions, and a thread's user messages."""
    rows = db.all(
        f"""SELECT json_remove(input, '$.messages') FROM runs WHERE id {_AMONG} AND NOT from_model
        UNION ALL SELECT message.value FROM runs, json_each(input, '$.messages') AS message
            WHERE runs.id {_AMONG} AND NOT from_model AND message.value ->> 'role' = 'user'
        UNION ALL SELECT body FROM contents
            WHERE hash IN (SELECT input ->> 'definition' FROM runs WHERE id {_AMONG})
        UNION ALL SELECT body FROM messages LEFT JOIN runs ON runs.id = run_id
            WHERE {_ON_THREADS} AND body ->> 'role' IN ('user', 'system') AND (run_id IS NULL OR NOT from_model)
            AND NOT is_inserted""",
        bindings,
    )
    return [load(text) for (text,) in rows]


def _attachment_texts(db: Reader, bindings: dict[str, str]) -> list[str]:
    sql = f"""SELECT markdown FROM attachment_texts
        WHERE attachment IN (SELECT attachment FROM attachment_uses WHERE run_id {_AMONG} OR {_ON_THREADS})"""
    return [text for (text,) in db.all(sql, bindings)]


def _is_made_up(db: Reader, owner: str, digest: bytes) -> bool:
    sql = """SELECT 1 FROM links INDEXED BY links_made_up CROSS JOIN runs ON runs.id = links.root_id
        WHERE digest = ? AND NOT is_given AND owner = ? LIMIT 1"""
    return db.value(sql, (digest, owner)) is not None


def _insert(tx: Tx, run: Run, digests: Iterable[bytes], *, is_given: bool) -> None:
    for digest in digests:
        tx.execute("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", (digest, run.root_id, is_given))


def _digests(urls: Iterable[str]) -> set[bytes]:
    """Punctuation after a URL may be its own or the sentence's, so each reading counts."""
    readings: set[str] = set()
    for url in urls:
        for reading in {url, html.unescape(url) if "&amp;" in url else url}:
            shortest = max(len(reading.rstrip(_TRAILING)), len(reading) - _MAX_TRAILING)
            readings.update(reading[:end] for end in range(shortest, len(reading) + 1))
    return set(filter(None, map(digest_of, readings)))


def _joined(base_url: str, href: str) -> str:
    try:
        return urljoin(base_url, href)
    except ValueError:
        return href


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        match pending.pop():
            case str() as text:
                yield text
            case dict() as fields:
                pending += [*fields, *fields.values()]
            case list() as items:
                pending += items
