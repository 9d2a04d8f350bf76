"""Lets several polls share one transaction, which spares each of them most of its trips to the database."""

import logging
from collections.abc import Iterator
from concurrent.futures import Future

from aggregator.core.db.outages import DATABASE_DOWN
from aggregator.intake.ingest import chunks, writing
from aggregator.intake.ingest.chunks import Chunk

logger = logging.getLogger(__name__)

MAX_BLOGS = 16


class Batcher:
    """Collects chunks until `flush` is called. One transaction holds as much as `full_chunks` full chunks would."""

    def __init__(self, full_chunks: int) -> None:
        self._max_posts = full_chunks * chunks.MAX_POSTS
        self._max_characters = full_chunks * chunks.MAX_CHARACTERS
        self._waiting: dict[Chunk, Future[writing.Result]] = {}

    def submit(self, chunk: Chunk) -> Future[writing.Result]:
        self._waiting[chunk] = Future()
        return self._waiting[chunk]

    def flush(self) -> None:
        for batch in self._batches(list(self._waiting)):
            self._write(batch)

    def _batches(self, waiting: list[Chunk]) -> Iterator[list[Chunk]]:
        batch: list[Chunk] = []
        for chunk in waiting:
            if batch and not self._fits([*batch, chunk]):
                yield batch
                batch = []
            batch.append(chunk)
        if batch:
            yield batch

    def _fits(self, batch: list[Chunk]) -> bool:
        posts = sum(len(chunk.new) for chunk in batch)
        characters = sum(chunk.characters for chunk in batch)
        return len(batch) <= MAX_BLOGS and posts <= self._max_posts and characters <= self._max_characters

    def _write(self, batch: list[Chunk]) -> None:
        """Writes a batch. If that fails, each chunk is tried alone, so that only the poll at fault gets the error."""
        try:
            results = writing.write_chunks(batch)
        except DATABASE_DOWN:
            raise  # the database has failed, which is no single poll's doing
        except Exception as error:
            if len(batch) == 1:
                self._waiting.pop(batch[0]).set_exception(error)
                return
            logger.warning("A batch of %d blogs failed, and each is stored alone", len(batch), exc_info=True)
            for chunk in batch:
                self._write([chunk])
        else:
            for chunk in batch:
                self._waiting.pop(chunk).set_result(results[chunk])
