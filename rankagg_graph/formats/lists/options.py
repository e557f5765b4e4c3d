"""What a user can say about a file of lists. Whatever is None is worked out from the file, or asked for."""

from dataclasses import dataclass

from rankagg_graph.errors import InputError
from rankagg_graph.model.lists import Absent

LAYOUTS = ("rows", "columns", "long")
VALUES = ("scores", "ranks", "items")
BEST = ("high", "low")
ABSENT = ("below", "unassessed")


@dataclass(frozen=True)
class ListOptions:
    """Each field is the command-line option of the same name. `labels` and `counts` name columns."""

    layout: str | None = None
    values: str | None = None
    best: str | None = None
    absent: Absent | None = None
    labels: str | None = None
    counts: str | None = None
    universe: int | None = None
    topic: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for option, known in {"layout": LAYOUTS, "values": VALUES, "best": BEST, "absent": ABSENT}.items():
            if getattr(self, option) not in (None, *known):
                raise InputError(
                    f"--{option} is {getattr(self, option)!r}. Choose one of: {', '.join(known)}."
                )

    def highest_wins(self, values: str) -> bool:
        return self.best == "high" if self.best else values == "scores"
