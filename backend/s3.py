"""Adapts django-storages' S3 backend to behave as a disk does, and to fail soon.

The methods `_open` and `_save` are those that Django's documentation tells a storage to implement.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage
from storages.utils import safe_join

from aggregator.core.files import StorageFailed
from backend.logs import OnceAMinute

logger = logging.getLogger(__name__)
logger.addFilter(OnceAMinute())

MAX_BYTES_IN_MEMORY = 1_000_000  # A larger file waits on disk.


@contextmanager
def _failing_as_a_disk() -> Iterator[None]:
    """Raises any failure of the bucket as StorageFailed, which is an OSError."""
    try:
        yield
    except (BotoCoreError, ClientError, Boto3Error) as error:
        logger.warning("The storage in BLOGWIRE_STORAGE_URL failed: %s", error)
        raise StorageFailed(f"The storage in BLOGWIRE_STORAGE_URL failed: {error}") from None


def _status(error: ClientError) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]


class Storage(S3Storage):
    def __init__(self, **options: Any) -> None:
        client = Config(
            connect_timeout=2,
            read_timeout=5,
            retries={"mode": "standard", "total_max_attempts": 2},
            request_checksum_calculation="when_required",  # Many servers do not know the newer checksums.
        )
        super().__init__(
            client_config=client,
            transfer_config=TransferConfig(use_threads=False),
            region_name=os.environ.get("AWS_REGION"),  # boto3 reads only AWS_DEFAULT_REGION.
            **options,
        )

    @cached_property
    def connection(self) -> Any:
        """Returns one connection for all threads. django-storages makes one for each thread, at 10 MB apiece."""
        return super().connection

    def refusal(self) -> str:
        """Returns why the bucket refuses us, or "" if it does not. A bucket that cannot be reached has not refused."""
        try:
            self._is_listed(self._key("snapshots/"))
        except ClientError as error:
            is_temporary = _status(error) >= 500 or _status(error) in (408, 429)
            return "" if is_temporary else str(error)
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            return str(error) if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
        except (BotoCoreError, ValueError) as error:  # An AWS_ variable is missing or malformed.
            return str(error)
        return ""

    @_failing_as_a_disk()
    def _open(self, name: str, mode: str = "rb") -> Any:
        """Downloads the file now, in one request."""
        key = self._key(name)
        try:
            answer = self._client.get_object(Bucket=self.bucket_name, Key=key)
        except ClientError as error:
            if self._is_missing(key, error):
                raise FileNotFoundError(name) from None
            raise
        file = SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115  The caller closes it.
        with closing(answer["Body"]) as body:
            shutil.copyfileobj(body, file)
        file.seek(0)
        return file

    @_failing_as_a_disk()
    def _save(self, name: str, content: Any) -> str:
        return super()._save(name, content)

    @_failing_as_a_disk()
    def exists(self, name: str) -> bool:
        key = self._key(name)
        try:
            self._client.head_object(Bucket=self.bucket_name, Key=key)
        except ClientError as error:
            if self._is_missing(key, error):
                return False
            raise
        return True

    @_failing_as_a_disk()
    def delete(self, name: str) -> None:
        key = self._key(name)
        try:
            answer = self._client.delete_object(Bucket=self.bucket_name, Key=key)
        except ClientError as error:
            if self._is_missing(key, error):
                return
            raise
        if answer.get("DeleteMarker"):
            self._delete_versions(key)

    @_failing_as_a_disk()
    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        return super().listdir(name)

    @property
    def _client(self) -> Any:
        return self.connection.meta.client

    def _key(self, name: str) -> str:
        return safe_join(self.location, name)

    def _is_missing(self, key: str, error: ClientError) -> bool:
        """Says whether an error means that the key does not exist.

        S3 answers 403 for a missing key to a caller who may list only part of the bucket, so a listing then decides.
        """
        if _status(error) == 403:
            return not self._is_listed(key)
        return _status(error) == 404 and error.response["Error"]["Code"] != "NoSuchBucket"

    def _is_listed(self, key: str) -> bool:
        listing = self._client.list_objects_v2(Bucket=self.bucket_name, Prefix=key, MaxKeys=1)
        return any(entry["Key"] == key for entry in listing.get("Contents", []))

    def _delete_versions(self, key: str) -> None:
        """Deletes every version of a key. A versioned bucket would otherwise keep an erased post's text for good."""
        try:
            listing = self._client.list_object_versions(Bucket=self.bucket_name, Prefix=key)
            for version in [*listing.get("Versions", []), *listing.get("DeleteMarkers", [])]:
                if version["Key"] == key:
                    self._client.delete_object(Bucket=self.bucket_name, Key=key, VersionId=version["VersionId"])
        except ClientError as error:
            logger.warning("The bucket in BLOGWIRE_STORAGE_URL keeps the versions of deleted files: %s", error)
