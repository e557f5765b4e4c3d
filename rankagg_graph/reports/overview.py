"""What both pages say of a whole ranking: its size, what was assumed, and how it is coloured."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rankagg_graph.geometry.places import MapSheet
from rankagg_graph.model.network import ENTITIES
from rankagg_graph.model.stored import Ranked
from rankagg_graph.model.wording import amount, as_shown, counted
from rankagg_graph.reports.columns import column_words
from rankagg_graph.reports.lists import amounts, scores_of

_CLASS_SHARES = (0.5, 0.2, 0.05, 0.01)  # Ties aside, each colour is for this top share.
_MODELS = {"dc": "DC power flow", "hydraulic": "EPANET hydraulics", "trips": "trip detours"}


def overview(ranked: Ranked, sheet: MapSheet) -> dict[str, Any]:
    """Describe the ranking. `standing` has the sentences that every outcome repeats."""
    network, scores, outage = ranked.network, ranked.scores, ranked.scores.outage
    segments = len({id_ for table in (scores.nodes, scores.links) for id_ in _segments(table)})
    return {
        "facts": _facts(ranked, segments),
        "nodes": network.size,
        "links": len(network.links),
        "segments": segments,
        "sources": int(np.count_nonzero(network.supply)),
        "closed": int(network.is_closed.sum()),
        "guessed": int(sheet.is_guessed.sum()),
        "is_sampled": scores.estimate is not None,
        "lists": _lists(ranked, segments),
        "assumed": list(_assumed(ranked)),
        "scope": outage and outage.scope,
        "standing": [outage.scope, *outage.warnings] if outage else [],
        "columns": column_words(ranked),
        "weights": scores.weights,
        "link_weights": scores.merged("link")[1] if "rank" in scores.links else {},
        "drawing": sheet.kind,
        "bounds": sheet.bounds,
        "scales": _colour_scales(ranked),
        "colour": next((name for name in ("risk", "consequence") if _is_telling(ranked, name)), "score"),
    }


def _segments(scores: pd.DataFrame) -> list[str]:
    return scores["segment"].dropna().tolist() if "segment" in scores else []


def _facts(ranked: Ranked, segments: int) -> str:
    network, outage = ranked.network, ranked.scores.outage
    counts = [counted(network.size, "node"), counted(len(network.links), "link")]
    counts += [counted(segments, "segment")] if segments else []
    return ", ".join(counts) + (f" · failures by {_MODELS.get(outage.model, outage.model)}" if outage else "")


def _lists(ranked: Ranked, segments: int) -> list[str]:
    """Name the ranked entities. The first leads the summary: a simulation is mostly asked about links."""
    if "rank" not in ranked.scores.links:
        entities = ["node"]
    elif _is_simulated(ranked):
        entities = ["link", "node"]
    else:
        entities = ["node", "link"]
    return ["segment", *entities] if segments else entities


def _assumed(ranked: Ranked) -> Iterator[str]:
    network, scores = ranked.network, ranked.scores
    assumptions = network.assumptions
    if scores.outage:
        yield from (scores.outage.scope, *scores.outage.warnings)
    if scores.estimate:
        yield scores.estimate.describe()
    if sources := int(np.count_nonzero(network.supply)):
        demand = amount(network.demand.sum(), assumptions.unit or "")
        base = "base " if scores.outage and scores.outage.model == "hydraulic" else ""
        drawn = f"a {base}demand of {demand}" if assumptions.demand else "all other nodes, which count 1 each"
        yield f"{counted(sources, 'source')} {'serves' if sources == 1 else 'serve'} {drawn}."
    tanks = int(np.count_nonzero((network.nodes.get("kind") == "tank") & (network.supply == 0)))
    if tanks and not _is_simulated(ranked):
        yield f"What is stored in {counted(tanks, 'tank')} is not counted."
    if closed := int(network.is_closed.sum()):
        yield f"No figure counts on switching in the {counted(closed, 'link')} out of service."
    has_rates = "risk" in scores.nodes or "risk" in scores.links
    yield "The ranks are for one failure at a time" + ("." if has_rates else ", however rare it may be.")


def _is_simulated(ranked: Ranked) -> bool:
    return ranked.scores.outage is not None and ranked.scores.outage.model in _MODELS


def _is_telling(ranked: Ranked, measure: str) -> bool:
    """A count of pairs is the same for most assets of a meshed network."""
    outage = ranked.scores.outage
    return measure in ranked.scores.nodes and not (outage and outage.unit == "pairs")


def _colour_scales(ranked: Ranked) -> dict[str, dict[str, list[float]]]:
    """For each measure, give the values above which the `nodes` and the `links` change colour."""
    scales: dict[str, dict[str, list[float]]] = {}
    for entity in ENTITIES:
        scores = scores_of(ranked, entity)
        for name in amounts(scores):
            scales.setdefault(name, {})[f"{entity}s"] = _breaks(scores[name])
    return scales


def _breaks(values: "pd.Series[Any]") -> list[float]:
    """No class is empty, and a mass of ties stays pale. The limits are those that the legend prints."""
    known = values.to_numpy(float, na_value=np.nan)
    if not len(known := known[np.isfinite(known)]):
        return []
    limits = np.unique(as_shown(np.quantile(known, 1 - np.array(_CLASS_SHARES), method="lower")))
    lowest, highest = as_shown(np.array([known.min(), known.max()]))
    return [float(limit) for limit in limits if limit < highest] or [float(lowest)] * bool(lowest < highest)
