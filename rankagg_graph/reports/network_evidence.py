"""How far to trust a ranking: failure curves, the measures' agreement, and the settings."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd

from rankagg_graph.centrality.registry import MEASURES
from rankagg_graph.model.scores import Scores
from rankagg_graph.model.stored import Ranked
from rankagg_graph.model.wording import percent
from rankagg_graph.reports.columns import column_words
from rankagg_graph.reports.network_pictures import failure_panel
from rankagg_graph.reports.page import Html, beside, element, picture
from rankagg_graph.reports.pictures import rendered
from rankagg_graph.scoring.evaluation import CRITERIA, SUPER_RANKING, Evaluation


def evidence(ranked: Ranked, evaluation: Evaluation) -> Iterator[Html]:
    titles = {name: str(words["title"]) for name, words in column_words(ranked).items() if name in MEASURES}
    yield element("h2", "Does the ranking find what hurts?")
    yield from _failures(_retitled(evaluation, titles))
    yield element("h2", "Do the measures agree?")
    yield _agreement(ranked.scores, titles)
    yield element("h2", "Settings")
    yield element("p", _settings(ranked))


def _retitled(evaluation: Evaluation, titles: dict[str, str]) -> Evaluation:
    """Call the measures what the rest of the page calls them. In a sentence, a share follows each."""
    sentences = [
        re.sub(r"\w+(?= \()", lambda name: titles.get(name[0], name[0]), sentence)
        for sentence in evaluation.sentences
    ]
    return replace(evaluation, sentences=sentences, losses=evaluation.losses.rename(index=titles))


def _failures(evaluation: Evaluation) -> Iterator[Html]:
    yield element("ul", *(element("li", sentence) for sentence in evaluation.sentences), css="bullets")
    yield beside(
        *(
            picture(rendered(failure_panel(evaluation, name)), f"{CRITERIA[name]}: a lower curve is better.")
            for name in evaluation.losses.columns
        )
    )
    losses = evaluation.losses.rename(columns=CRITERIA)
    rows = (
        [element("td", percent(loss), css="number best" if is_best else "number") for loss, is_best in cells]
        for cells in map(zip, losses.to_numpy(), (losses == losses.max()).to_numpy())
    )
    yield _grid("Mean share lost; the most is in bold", losses, rows)


def _agreement(scores: Scores, titles: dict[str, str]) -> Html:
    values = pd.concat([scores.nodes["score"].rename(SUPER_RANKING), scores.importance], axis="columns")
    # Rounded, so that values which differ by floating-point noise stay tied.
    correlations = values.rename(columns=titles).astype(np.float32).rank().corr()

    def cell(value: float) -> Html:
        if math.isnan(value):
            return element("td")
        shade = f"background:rgb({'0 114 178' if value > 0 else '213 94 0'} / {0.55 * abs(value):.2f})"
        return element("td", f"{value:.2f}", css="number", style=shade)

    caption = (
        "Spearman's correlation over all nodes: 1 is the same order, 0 unrelated. Blank if all nodes tie."
    )
    return _grid(caption, correlations, (map(cell, row) for row in correlations.to_numpy()))


def _settings(ranked: Ranked) -> str:
    network, run = ranked.network, ranked.run
    facts = {"network": network.origin, **vars(network.assumptions), "coordinate system": network.crs}
    if run:
        facts |= {"run": run.id, "finished": f"{run.finished:%Y-%m-%d %H:%M %Z}", "prefix": run.prefix}
        facts |= vars(run.subgraph) if run.subgraph else {}
    facts["made by"] = f"rankagg-graph {version('rankagg-graph')}"
    stated = {name.replace("_", " "): value for name, value in facts.items() if value not in (None, ())}
    return " · ".join(f"{name}: {_setting(value)}" for name, value in stated.items())


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _grid(caption: str, labels: pd.DataFrame, rows: Iterable[Iterable[Html]]) -> Html:
    """A table of ready cells, headed by the index and the columns of `labels`."""
    head = element("tr", element("td"), *(element("th", name, css="number") for name in labels.columns))
    body = (
        element("tr", element("th", name, scope="row"), *cells)
        for name, cells in zip(labels.index, rows, strict=True)
    )
    parts = element("caption", caption), element("thead", head), element("tbody", *body)
    return element("div", element("table", *parts), css="scroll", tabindex=0)
