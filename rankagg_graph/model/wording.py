"""Numbers and lists as a person would say them."""

from collections.abc import Sequence

import numpy as np

from rankagg_graph.model.arrays import Floats

MOST_NAMED = 8


def amount(value: float, unit: str = "") -> str:
    """Round a figure in the one way that every sentence, table and page does."""
    if 1e3 <= abs(value) < 1e15:
        figure = f"{value:,.0f}"
    elif 1e-9 <= abs(value) < 1e3:
        figure = np.format_float_positional(value, 4, fractional=False, trim="-")
    else:
        figure = f"{value:z.4g}"
    return f"{figure} {unit}".rstrip()


def as_shown(values: Floats) -> Floats:
    """Round many figures as `amount` does. It is asked itself only where arithmetic might round otherwise."""
    sizes = np.abs(values)
    is_usual = (sizes >= 1e-9) & (sizes < 1e15)
    decimals = (3 - np.floor(np.log10(np.where(is_usual, sizes, 1)))).clip(min=0)
    scaled = np.where(is_usual, values, 0) * 10**decimals
    shown: Floats = np.rint(scaled) / 10**decimals
    is_doubtful = ~is_usual | (np.abs(np.abs(scaled - np.rint(scaled)) - 0.5) < 1e-9)
    distinct, places = np.unique(values[is_doubtful], return_inverse=True)
    shown[is_doubtful] = np.array([float(amount(each).replace(",", "")) for each in distinct.tolist()])[
        places
    ]
    return shown


def percent(share: float) -> str:
    """Never 0% for something, nor 100% for less than all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1 - 1e-9:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], total: int | None = None) -> str:
    """Join names with commas and "and". They may be just the first of `total`."""
    total = len(names) if total is None else total
    if total > MOST_NAMED:
        return f"{', '.join(names[:MOST_NAMED])} and {total - MOST_NAMED:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
