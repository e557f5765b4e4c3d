"""Long jobs say how long they will take, before they start."""

import logging

log = logging.getLogger(__name__)

WORTH_A_NOTICE = 10  # seconds


def announce(job: str, seconds: float, quicker: str = "") -> None:
    if seconds > WORTH_A_NOTICE:
        time = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
        log.warning("%s", f"{job}: expect about {time}. {quicker}".strip())
