"""A replica in a bucket of S3, or of a service like it."""

import base64
import contextlib
import functools
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from kernova_client.errors import ConfigError, ReplicaUnavailable
from kernovad.config.replication import ReplicationSettings, S3Location
from kernovad.replication.storage import Storage, Stored

_KEYS = "Check replication.access_key_id and replication.secret_access_key"
_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class S3Storage(Storage):
    def __init__(
        self, url: str, location: S3Location, settings: ReplicationSettings, environ: Mapping[str, str]
    ) -> None:
        super().__init__(url)
        self._bucket, self._prefix = location.bucket, location.prefix
        self._endpoint = (
            location.endpoint or environ.get("AWS_ENDPOINT_URL_S3") or environ.get("AWS_ENDPOINT_URL")
        )
        self._region = (
            location.region
            or environ.get("AWS_REGION")
            or environ.get("AWS_DEFAULT_REGION")
            or ("us-east-1" if self._endpoint else None)
        )
        self._path_style = bool(self._endpoint) if location.path_style is None else location.path_style
        self._keys = _keys(settings, environ)
        bundle = environ.get("AWS_CA_BUNDLE")
        self._ca_bundle = str(Path(bundle).expanduser().absolute()) if bundle else None

    def get(self, name: str) -> Stored | None:
        with self._errors(), contextlib.suppress(self._client.exceptions.NoSuchKey):
            reply = self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)
            return Stored(reply["Body"].read(), reply["ETag"])
        return None

    def put(self, name: str, content: bytes) -> None:
        with self._errors():
            self._put(name, content)

    def put_if(self, name: str, content: bytes, version: str | None) -> bool:
        condition = {"IfNoneMatch": "*"} if version is None else {"IfMatch": version}
        with self._errors():
            try:
                self._put(name, content, **condition)
            except self._client.exceptions.ClientError as error:
                if error.response["Error"].get("Code") not in _LOST_RACE:
                    raise
                return False
        return True

    def children(self, folder: str) -> list[str]:
        prefix = self._prefix + folder
        with self._errors():
            page = self._client.list_objects_v2(Bucket=self._bucket, Prefix=prefix, Delimiter="/")
        keys = [each["Prefix"] for each in page.get("CommonPrefixes", ())]
        keys += [each["Key"] for each in page.get("Contents", ())]
        return [name for key in keys if (name := key.removeprefix(prefix).rstrip("/"))]

    def names(self, folder: str) -> list[str]:
        with self._errors():
            # An empty one is what an upload of Litestream's may leave if it is cut off: see `_put`.
            found = (each for page in self._pages(folder) for each in page if each["Size"])
            return [each["Key"].rpartition("/")[2] for each in found]

    def remove(self, folder: str) -> None:
        with self._errors():
            for page in filter(None, self._pages(folder)):
                objects = [{"Key": each["Key"]} for each in page]
                reply = self._client.delete_objects(
                    Bucket=self._bucket, Delete={"Objects": objects, "Quiet": True}
                )
                for failure in reply.get("Errors", ()):
                    raise ConfigError(f"Cannot delete from the replica at {self.url}: {failure.get('Code')}.")

    def litestream_replica(self, folder: str) -> dict[str, object]:
        replica = {
            "type": "s3",
            "bucket": self._bucket,
            "path": (self._prefix + folder).rstrip("/"),
            "endpoint": self._endpoint,
            "region": self._region,
            "force-path-style": self._path_style,
        }
        return {name: value for name, value in replica.items() if value is not None}

    def litestream_variables(self) -> dict[str, str]:
        # Litestream fails at every request if AWS_CA_BUNDLE is set, but trusts what SSL_CERT_FILE names.
        trust = {"AWS_CA_BUNDLE": "", "SSL_CERT_FILE": self._ca_bundle} if self._ca_bundle else {}
        return self._keys | trust

    @functools.cached_property
    def _client(self) -> Any:
        import botocore.config
        import botocore.session

        config = botocore.config.Config(
            connect_timeout=3,
            read_timeout=10,
            retries={"mode": "standard", "total_max_attempts": 2},
            s3={"addressing_style": "path" if self._path_style else "auto"},
            # Few services besides Amazon's take the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        keys = {name.lower(): value or None for name, value in self._keys.items()}
        return botocore.session.get_session().create_client(
            "s3", self._region, endpoint_url=self._endpoint, verify=self._ca_bundle, config=config, **keys
        )

    def _put(self, name: str, content: bytes, **condition: str) -> None:
        """Without the checksum, SeaweedFS stores a request that is cut off after its headers as an empty object."""
        checksum = base64.b64encode(hashlib.md5(content, usedforsecurity=False).digest()).decode()
        self._client.put_object(
            Bucket=self._bucket, Key=self._prefix + name, Body=content, ContentMD5=checksum, **condition
        )

    def _pages(self, folder: str) -> Iterator[list[dict[str, Any]]]:
        paginator = self._client.get_paginator("list_objects_v2")
        for page in paginator.paginate(Bucket=self._bucket, Prefix=self._prefix + folder):
            yield page.get("Contents", [])

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        from botocore import exceptions, parsers

        where = f"the replica at {self.url}"
        try:
            yield
        except exceptions.ClientError as error:
            status, code = (
                error.response["ResponseMetadata"]["HTTPStatusCode"],
                error.response["Error"].get("Code"),
            )
            if status in (408, 429) or (status >= 500 and status != 501):
                raise ReplicaUnavailable(f"Cannot reach {where}: its server answers {code}.") from None
            if code == "NoSuchBucket":
                raise ConfigError(
                    f"Cannot use {where}: there is no bucket `{self._bucket}`. Create it."
                ) from None
            remedy = (
                f"{_KEYS}, and what they may do" if status in (401, 403) else "Check its endpoint and region"
            )
            raise ConfigError(f"Cannot use {where}: its server answers {code}. {remedy}.") from None
        except exceptions.NoCredentialsError:
            raise ConfigError(f"There are no credentials for {where}. {_KEYS}, or AWS's variables.") from None
        except (
            exceptions.ConnectionError,
            exceptions.HTTPClientError,
            exceptions.IncompleteReadError,
        ) as error:
            raise ReplicaUnavailable(f"Cannot reach {where}: {str(error).rstrip('.')}.") from None
        except (exceptions.BotoCoreError, parsers.ResponseParserError, KeyError, ValueError) as error:
            raise ConfigError(f"Cannot use {where} as S3: {str(error)[:200]}. Check its URL.") from None


def _keys(settings: ReplicationSettings, environ: Mapping[str, str]) -> dict[str, str]:
    """The same keys go to this client and to Litestream. With none, each searches AWS's usual sources."""
    names = ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN")
    if settings.access_key_id and settings.secret_access_key:
        values = [settings.access_key_id.reveal(), settings.secret_access_key.reveal(), ""]
    elif family := next((each for each in ("LITESTREAM", "AWS") if environ.get(f"{each}_{names[0]}")), None):
        values = [environ.get(f"{family}_{name}", "") for name in names]
    else:
        return {}
    return {f"AWS_{name}": value.strip() for name, value in zip(names, values, strict=True)}
