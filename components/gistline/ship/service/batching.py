"""Scores the texts of requests that arrive together in one call."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import Any

Rows = list[dict[str, Any]]

# This much text takes an n-gram model about a millisecond, which is less than a thread would add.
_QUICK_CHARACTERS, _QUICK_TEXTS = 20_000, 50


class Batcher:
    """A call costs about as much for ten short texts as for one, and gives each the same row."""

    def __init__(self, predict: Callable[[list[str]], Rows], is_quick: bool) -> None:
        """is_quick: Whether `predict` may run on the event loop when it is given little text."""
        self._predict, self._is_quick = predict, is_quick
        self._waiting: list[tuple[list[str], asyncio.Future[Rows]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def rows(self, texts: list[str]) -> Rows:
        """A row for each text. A large request gets a thread, so that it holds up no other."""
        if len(texts) > _QUICK_TEXTS or sum(map(len, texts)) > _QUICK_CHARACTERS:
            return await asyncio.to_thread(self._predict, texts)
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await answer

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(0)  # Requests that have already arrived join the batch.
            requests, self._waiting = self._waiting, []
            try:
                rows = iter(await self._score([text for texts, _ in requests for text in texts]))
            except Exception as error:
                for _, answer in requests:
                    if not answer.cancelled():
                        answer.set_exception(error)
                continue
            for texts, answer in requests:
                share = list(islice(rows, len(texts)))
                if not answer.cancelled():
                    answer.set_result(share)

    async def _score(self, texts: list[str]) -> Rows:
        if self._is_quick:
            return self._predict(texts)
        return await asyncio.to_thread(self._predict, texts)
