"""A model that suddenly lost most of itself is far more often a broken export than a real change."""

from rankagg_graph.errors import InputError
from rankagg_graph.jobs.config import Job


def refuse_great_loss(job: Job, origin: str, things: str, *, had: int, kept: int) -> None:
    if had - kept > job.max_loss * had:
        raise InputError(
            f"{origin} has lost {had - kept:,} of {had:,} {things}, so the published result stays. "
            f"If that is right, run this job once with --allow-shrink, or raise its max_loss."
        )
