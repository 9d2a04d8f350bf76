"""django-storages' S3 backend, made to fail as a disk does, and soon."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from aggregator.core.files import StorageFailed


@contextmanager
def _failing_as_a_disk() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError, Boto3Error) as error:
        raise StorageFailed(f"The storage in BLOGWIRE_STORAGE_URL failed: {error}") from None


class Storage(S3Storage):
    def __init__(self, **options: Any) -> None:
        client = Config(
            connect_timeout=2,
            read_timeout=5,
            retries={"mode": "standard", "total_max_attempts": 2},
            request_checksum_calculation="when_required",  # many servers do not know the newer checksums
        )
        super().__init__(
            client_config=client,
            transfer_config=TransferConfig(use_threads=False, num_download_attempts=1),
            region_name=os.environ.get("AWS_REGION"),  # boto3 reads only AWS_DEFAULT_REGION
            max_memory_size=1_000_000,
            **options,
        )
        self._connections = SimpleNamespace()  # one client for all threads, since each costs 10 MB

    @_failing_as_a_disk()
    def _open(self, name: str, mode: str = "rb") -> Any:
        return super()._open(name, mode).file  # which downloads it now

    @_failing_as_a_disk()
    def _save(self, name: str, content: Any) -> str:
        return super()._save(name, content)

    @_failing_as_a_disk()
    def exists(self, name: str) -> bool:
        return super().exists(name)

    @_failing_as_a_disk()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_failing_as_a_disk()
    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        return super().listdir(name)
