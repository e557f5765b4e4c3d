"""Waiting for Neo4j: as long as it takes while the server lives, and not long once it is frozen.

A frozen server keeps its sockets open, and no call of the driver can be interrupted. So each call runs on a
thread of its own. While one is slow, a probe on another connection tells a busy server from a frozen one.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from rankagg_graph.errors import DatabaseError
from rankagg_graph.runtime.parallel import in_background

log = logging.getLogger(__name__)

T = TypeVar("T")

NOTICE_SECONDS = 5
DEADLINE_SECONDS = 60


class Watchdog:
    """`probe` returns once the server has answered anything, and `server` names it in a sentence."""

    def __init__(self, server: str, probe: Callable[[], object]) -> None:
        self._server, self._probe = server, probe
        self._mutex = threading.Lock()
        self._pending: Future[object] | None = None

    def awaited(self, call: Callable[[], T]) -> T:
        """Return what `call` returns. Past the deadline it is left behind, to end when the server does."""
        outcome, probe = in_background(call), None
        silent_seconds = 0  # Counted and not read from the clock, which runs on while a laptop sleeps.
        while not wait([outcome], timeout=1).done:
            silent_seconds = 0 if probe and probe.done() and not probe.exception() else silent_seconds + 1
            probe = self._probing()
            if silent_seconds == NOTICE_SECONDS:
                log.warning("%s does not answer. Waiting for up to %d s.", self._server, DEADLINE_SECONDS)
            if silent_seconds >= DEADLINE_SECONDS:
                raise DatabaseError(
                    f"{self._server} has not answered for {DEADLINE_SECONDS} s. "
                    "Check the server, and run the command again."
                )
        return outcome.result()

    def answers(self, within: float) -> bool:
        probe = self._probing()
        return bool(wait([probe], timeout=within).done) and not probe.exception()

    def _probing(self) -> Future[object]:
        """Share one probe among all who wait, so that a frozen server does not collect threads."""
        with self._mutex:
            if self._pending is None or self._pending.done():
                self._pending = in_background(self._probe)
            return self._pending
