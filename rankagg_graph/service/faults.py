"""Logging what went wrong, without giving a secret away."""

import logging
import traceback

from rankagg_graph.errors import RankaggError

log = logging.getLogger(__name__)


def fault_text(error: Exception) -> str:
    """Our own messages are written to be shown. Of any other error, only the type and the place are."""
    if isinstance(error, RankaggError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames[-8:])
    return f"{type(error).__name__} at{places}"


class FaultLog:
    """Says once that something fails, and once that it works again, however often it is tried."""

    def __init__(self) -> None:
        self._failing: set[str] = set()

    def failed(self, subject: str, error: Exception) -> None:
        if subject not in self._failing:
            self._failing.add(subject)
            log.warning("Cannot read %s, so what was read before is served. %s", subject, fault_text(error))

    def worked(self, subject: str) -> None:
        if subject in self._failing:
            self._failing.remove(subject)
            log.info("Reading %s again.", subject)
