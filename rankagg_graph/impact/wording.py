"""Numbers, lists and consequences as a person would say them."""

from collections.abc import Sequence

from rankagg_graph.impact.outages import Impact

_MOST_NAMED = 8


def amount(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"


def percent(share: float) -> str:
    """Never 0% for something, nor 100% for less than all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1 - 1e-9:
        return "over 99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        return f"{', '.join(names[:_MOST_NAMED])} and {len(names) - _MOST_NAMED:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def consequence(failure: str, impact: Impact, *, has_sources: bool, noun: str = "other node") -> str:
    """One sentence about a failure, which is named as in "The failure of e"."""
    nodes, names = counted(len(impact.cut_off), noun), listed(impact.cut_off)
    if not has_sources:
        if not impact.cut_off:
            return f"{failure} cuts no {noun} off."
        return f"{failure} cuts off {nodes} ({names}) and separates {counted(impact.pairs_lost, 'pair')}."
    others = f"supply no longer reaches {nodes}: {names}" if impact.cut_off else f"no {noun} loses supply"
    if not impact.demand_lost:
        return f"{failure} loses no demand; {others}."
    lost = f"{percent(impact.demand_share)} of demand ({amount(impact.demand_lost)})"
    return f"{failure} cuts off {lost}; {others}."
