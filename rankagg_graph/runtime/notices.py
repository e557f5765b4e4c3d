"""Long jobs say how long they will take, before they start."""

import logging

from rankagg_graph.runtime.cluster import worker_count

log = logging.getLogger(__name__)

WORTH_A_NOTICE = 10  # seconds


def announce(job: str, seconds: float, quicker: str = "") -> None:
    if seconds > WORTH_A_NOTICE:
        time = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
        log.warning("%s", f"{job}: expect about {time}. {quicker}".strip())


def announce_spread(job: str, core_seconds: float, quicker: str = "") -> None:
    """Announce a job that all threads, or all of a cluster's workers, share."""
    announce(job, core_seconds / worker_count(), quicker)
