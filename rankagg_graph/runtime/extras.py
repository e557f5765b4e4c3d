"""Libraries that only some users need."""

from collections.abc import Iterator
from contextlib import contextmanager

from rankagg_graph.errors import InputError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into a message that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise InputError(
            f"{purpose} needs {missing.name}, from the extra '{extra}'. "
            f"In the rankagg-graph folder, run: pip install '.[{extra}]'"
        ) from missing
