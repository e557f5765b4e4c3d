"""All that the report's page knows, packed small. assets/embedded.js reads it."""

import base64
import gzip
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import orjson
import pandas as pd

from rankagg_graph.formats.writers.results import plain
from rankagg_graph.geometry.places import MapSheet, Places, map_sheet
from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.network import ENTITIES, Entity
from rankagg_graph.model.stored import Ranked
from rankagg_graph.model.wording import as_shown
from rankagg_graph.reports.faults import fault_summary
from rankagg_graph.reports.lists import asset_columns, by_rank, finding_rows, segment_rows
from rankagg_graph.reports.outcomes import located, outcome_tables
from rankagg_graph.reports.overview import overview
from rankagg_graph.reports.scene import scene
from rankagg_graph.scoring.explanation import Explainer
from rankagg_graph.scoring.top_lists import top_list

ON_THE_SUMMARY = 10

_GRID = 2**20
_MOST_BENDS = 250_000
_MOST_BYTES_TO_MAIL = 50_000_000  # before compression
_FINDINGS_A_KIND = 5_000
_ROWS_A_TABLE, _ROWS_IN_ALL, _FEWEST_ROWS_IN_ALL, _ASSETS_FOR_A_ROW = 1_000, 40_000, 4_000, 4
# Beyond the top lists, failures are solved again for about this long. The estimate ignores the machine.
_SECONDS_TO_SPEND, _SECONDS_AN_ANSWER, _SECONDS_A_NODE = 8.0, 0.008, 1e-6


def report_data(ranked: Ranked, top: int) -> dict[str, Any]:
    """Hold every asset's figures. The `top` weak spots, and more if that is quick, have their outcomes."""
    network, sheet = ranked.network, map_sheet(ranked.network)
    about = overview(ranked, sheet)
    segments, findings = segment_rows(ranked), finding_rows(network)
    ids = {str(entity): network.table(entity).index for entity in ENTITIES}
    ids["segment"] = pd.Index(segments["id"])
    tops = {name: _top_rows(ranked, name, ids[name], max(top, ON_THE_SUMMARY)) for name in about["lists"]}
    return {
        "about": about | {"notices": [*filter(None, [ranked.stale])], "printed": top},
        "scene": _whole_scene(ranked, sheet),
        "segments": _placed_columns(ranked, sheet, segments),
        "findings": _placed_columns(ranked, sheet, findings.groupby("kind").head(_FINDINGS_A_KIND)),
        "faults": fault_summary(network, findings),
        "tops": tops,
        "outcomes": _outcomes(ranked, sheet, ids, tops, segments),
    }


def packed(data: dict[str, Any]) -> bytes:
    """Compress to text that cannot be taken for markup."""
    text = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    # The last 5% takes most of the time, and is worth it only where the page may still go by mail.
    level = 6 if len(text) < _MOST_BYTES_TO_MAIL else 4
    return base64.b64encode(gzip.compress(text, level, mtime=0))


def _top_rows(ranked: Ranked, name: str, ids: "pd.Index[str]", count: int) -> list[dict[str, Any]]:
    if name == "segment":
        return [{"row": row, "also": []} for row in range(len(ids))[:count]]
    also = top_list(ranked, "node" if name == "node" else "link", count)["also"]
    return [{"row": ids.get_loc(str(id_)), "also": others} for id_, others in also.items()]


def _whole_scene(ranked: Ranked, sheet: MapSheet) -> dict[str, Any]:
    def columns(entity: Entity, _: Ints) -> dict[str, Any]:
        table = pd.DataFrame(asset_columns(ranked, entity))
        return _columns(table.drop(columns=["source_name", "target_name"], errors="ignore"))

    left, top, right, bottom = sheet.places.bounds or (0, 0, 0, 0)
    margin = 1e-9  # A single node has no extent.
    box = left - margin, top - margin, right + margin, bottom + margin
    thinned = replace(sheet, places=Places(sheet.places.points, sheet.places.lines.thinned(_MOST_BENDS)))
    return scene(thinned, box, _GRID, lambda entity, _: np.arange(len(ranked.network.table(entity))), columns)


def _placed_columns(ranked: Ranked, sheet: MapSheet, table: pd.DataFrame) -> dict[str, Any]:
    positions = [row["position"] for row in located(ranked.network, sheet, plain(table))]
    return _columns(table.drop(columns=["x", "y"], errors="ignore")) | {"position": positions}


def _columns(table: pd.DataFrame) -> dict[str, Any]:
    return {str(name): _column(values) for name, values in table.items()}


def _column(values: "pd.Series[Any]") -> object:
    if values.dtype.kind == "f":  # Unseen digits would be most of the page's bytes.
        return as_shown(values.to_numpy(float, na_value=np.nan))
    is_plain = pd.api.types.infer_dtype(values, skipna=False) == "string" or values.dtype in (np.int64, bool)
    return values.tolist() if is_plain and not values.hasnans else plain(values.tolist())


def _outcomes(
    ranked: Ranked,
    sheet: MapSheet,
    ids: dict[str, "pd.Index[str]"],
    tops: dict[str, list[dict[str, Any]]],
    segments: pd.DataFrame,
) -> dict[str, dict[int, dict[str, Any]]]:
    """Explain the top lists' rows, and then the best of each list in turn until time or room runs out."""
    network, explainer = ranked.network, Explainer(ranked)
    is_part = ranked.scores.outage and ranked.scores.outage.of_whole  # Then nothing is solved again.
    solve = 0 if is_part else explainer.study.model.work / max(network.size, len(network.links))
    affordable = int(_SECONDS_TO_SPEND / (solve + _SECONDS_AN_ANSWER + _SECONDS_A_NODE * network.size))
    listed = _in_turn({name: [entry["row"] for entry in entries] for name, entries in tops.items()})
    tables = {"segment": segments, "node": ranked.scores.nodes, "link": ranked.scores.links}
    others = _in_turn({name: by_rank(tables[name])[:affordable].tolist() for name in tops})[:affordable]

    outcomes: dict[str, dict[int, dict[str, Any]]] = {name: {} for name in tops}
    # A large network's own figures take most of the file, and leave less for who suffers.
    room = max(_ROWS_IN_ALL - (network.size + len(network.links)) // _ASSETS_FOR_A_ROW, _FEWEST_ROWS_IN_ALL)
    rows_a_table = min(room // max(len(listed), 1), _ROWS_A_TABLE)
    for number, (name, row) in enumerate(dict.fromkeys([*listed, *others])):
        if room <= 0 and number >= len(listed):
            break
        key = segments["fails_with"][row] if name == "segment" else f"{name}:{ids[name][row]}"
        entity, _, id_ = key.partition(":")
        explanation = explainer.explain(id_, "node" if entity == "node" else "link")
        details = outcome_tables(network, sheet, explanation, min(max(room, 0), rows_a_table))
        kept = ("sentences", "stale", "reasons", "factors", "rank_best", "rank_worst")
        outcomes[name][row] = {field: getattr(explanation, field) for field in kept} | details
        room -= sum(map(len, details["details"].values()))
    return outcomes


def _in_turn(rows: dict[str, list[int]]) -> list[tuple[str, int]]:
    named = ([(name, row) for row in each] for name, each in rows.items())
    return [*filter(None, chain.from_iterable(zip_longest(*named)))]
