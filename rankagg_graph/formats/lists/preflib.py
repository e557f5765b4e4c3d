"""PrefLib's ordinal formats: a count and an ordering on each line, with ties in braces."""

import re
from pathlib import Path

from rankagg_graph.errors import InputError, examples
from rankagg_graph.formats.files import read_text
from rankagg_graph.formats.lists.orderings import from_orderings, ordering
from rankagg_graph.model.lists import RankedLists, numbered

SUFFIXES = (".soc", ".soi", ".toc", ".toi")

_NAME = re.compile(r"^#\s*ALTERNATIVE NAME\s+(\d+)\s*:(.*)$", re.MULTILINE)
_PLACE = r"(?:\d+|\{\d+(?:,\d+)*\})"
_BALLOT = re.compile(rf"(\d{{1,12}}):({_PLACE}(?:,{_PLACE})*)")


def read_preflib(path: Path) -> RankedLists:
    """PrefLib leaves unranked alternatives uncompared, so absent items are not assessed."""
    text = read_text(path)
    names = {number: name.strip() or number for number, name in _NAME.findall(text)}
    if len(set(names.values())) < len(names):
        names = {number: f"{name} ({number})" for number, name in names.items()}
    counts, orderings = [], []
    for row, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        where = f"{path}, row {row}"
        ballot = _BALLOT.fullmatch("".join(line.split()))
        if not ballot:
            raise InputError(
                f"{where}: {examples([line])} is no PrefLib ballot. Write it like 3: 1,{{2,4}},3."
            )
        places = [re.findall(r"\d+", place) for place in re.findall(_PLACE, ballot[2])]
        if unknown := [number for place in places for number in place if names and number not in names]:
            raise InputError(f"{where}: alternative {unknown[0]} has no ALTERNATIVE NAME line. Add one.")
        if int(ballot[1]):
            counts.append(int(ballot[1]))
            named = ([names.get(number, number) for number in place] for place in places)
            orderings.append(ordering(enumerate(named, 1), where))
    lists = from_orderings(list(numbered(len(counts))), orderings, counts=counts, all_items=names.values())
    return lists.within(None, "unassessed")
