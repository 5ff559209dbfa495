"""The `[replication]` table, and the URL of a replica."""

import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from kernovad.config.section import Secret, Section, about

Mode = Literal["sync", "async"]

_FORMS = "s3://bucket/path, s3://bucket/path?endpoint=https://host or file:///folder"
_PATH_STYLE = ("force-path-style", "forcePathStyle")


class S3Location(NamedTuple):
    bucket: str
    prefix: str
    endpoint: str | None
    region: str | None
    path_style: bool | None


def parse_url(url: str) -> Path | S3Location:
    """Raises `ValueError`, whose text never repeats the URL, since a wrong one may hold a key."""
    url = url.strip()
    if url.startswith("/"):
        return Path(url)
    parts = urlsplit(url)
    if parts.scheme == "file" and parts.netloc in ("", "localhost") and parts.path.startswith("/"):
        if parts.query or parts.fragment:
            raise ValueError("A folder's URL takes no `?` or `#`. Give a path that has one without file://")
        if parts.path.startswith("/~"):
            raise ValueError("A folder's URL takes no `~`. Give the whole path, as in file:///mnt/replica")
        return Path(unquote(parts.path))
    if parts.scheme != "s3":
        raise ValueError(f"A replica's URL is {_FORMS}")
    if "@" in url.partition("?")[0] and ":" in parts.netloc:
        raise ValueError(
            "A replica's URL holds no keys. Set replication.access_key_id and replication.secret_access_key"
        )
    if not re.fullmatch(r"[\w.-]+", parts.netloc, re.ASCII) or parts.fragment:
        raise ValueError(f"A replica's URL names a bucket, as in {_FORMS}")
    options = dict(parse_qsl(parts.query))
    if unknown := sorted(options.keys() - {"endpoint", "region", *_PATH_STYLE}):
        raise ValueError(f"A replica's URL takes endpoint, region and force-path-style, not `{unknown[0]}`")
    segments = [each for each in unquote(parts.path).split("/") if each]
    if {".", ".."} & set(segments):
        raise ValueError("The path in a replica's URL has no `.` or `..`")
    path_style = next((options[name].lower() != "false" for name in _PATH_STYLE if name in options), None)
    prefix = "".join(f"{each}/" for each in segments)
    return S3Location(
        parts.netloc, prefix, _endpoint(options.get("endpoint")), options.get("region"), path_style
    )


def _endpoint(given: str | None) -> str | None:
    if given is None:
        return None
    endpoint = given if "://" in given else f"https://{given}"
    if not re.fullmatch(r"https?://[^\s/@]+/?", endpoint):
        raise ValueError(
            "A replica's endpoint is a host, as in https://s3.example.com or http://127.0.0.1:9000"
        )
    return endpoint.rstrip("/")


class ReplicationSettings(Section, frozen=True):
    url: Annotated[
        str | None,
        about(
            "Where to keep a replica: `s3://bucket/path`, with `?endpoint=` and `region=`, or `file:///folder`."
        ),
    ] = None
    mode: Annotated[
        Mode, about("With `sync`, replies and side effects wait for the replica. With `async`, they do not.")
    ] = "sync"
    access_key_id: Annotated[
        Secret | None, about("The storage's key. Default: `AWS_ACCESS_KEY_ID`, then AWS's other sources.")
    ] = None
    secret_access_key: Annotated[Secret | None, about("Its secret.")] = None
    litestream: Annotated[str, about("The Litestream program: a name on the `PATH`, or a path.")] = (
        "litestream"
    )

    def __post_init__(self) -> None:
        if self.url:
            parse_url(self.url)
        if (self.access_key_id is None) != (self.secret_access_key is None):
            raise ValueError("`access_key_id` and `secret_access_key` are given together")
