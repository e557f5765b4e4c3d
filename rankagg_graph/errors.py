"""The errors that users see. Each message names the cause and the remedy."""

from collections.abc import Iterable
from itertools import islice


class RankaggError(Exception):
    """Base of every error that rankagg-graph raises on purpose."""

    exit_code = 1


class InputError(RankaggError, ValueError):
    """The input or the options are wrong. Nothing stored has changed."""

    exit_code = 2


class DatabaseError(RankaggError):
    """Neo4j cannot be reached, or it refused the work."""

    exit_code = 3


def examples(values: Iterable[object], most: int = 5) -> str:
    """The first few values, quoted for a message."""
    shown = [repr(str(value)[:60]) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")
