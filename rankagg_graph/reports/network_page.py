"""A ranking as one file that works offline: the live map's page, with all its data inside."""

from collections.abc import Callable
from typing import Any

from rankagg_graph.model.stored import Ranked
from rankagg_graph.reports.bundle import asset_text, bundled, page_body
from rankagg_graph.reports.network_data import ON_THE_SUMMARY, packed, report_data
from rankagg_graph.reports.network_evidence import evidence
from rankagg_graph.reports.page import Html, document, element
from rankagg_graph.runtime.parallel import side_by_side
from rankagg_graph.scoring.evaluation import Evaluation

_DATA = Html("<the data>")  # It is put in last, since each enclosing element would copy its megabytes.


def network_page(ranked: Ranked, evaluate: Callable[[], Evaluation], *, title: str, top: int) -> list[bytes]:
    """Make the report's file, in parts. `top` is how many weak spots of each entity it prints."""

    def data_and_text() -> tuple[dict[str, Any], bytes]:
        data = report_data(ranked, top)
        return data, packed(data)

    made, trust = side_by_side(data_and_text, lambda: list(evidence(ranked, evaluate())))
    data, ranking = made
    first = data["about"]["lists"][0]
    outcomes = (data["outcomes"][first][entry["row"]] for entry in data["tops"][first][:ON_THE_SUMMARY])
    # What a mail program's preview shows, as it runs no script.
    plain_text = element(
        "noscript",
        element("p", "For the map and the lists, open this file in a browser with JavaScript."),
        element("ol", *(element("li", " ".join(outcome["sentences"])) for outcome in outcomes)),
    )
    body = [
        plain_text,
        page_body(title),
        element("div", id="printed"),
        element("template", *trust, id="evidence"),
        element("script", _DATA, type="text/plain", id="ranking"),
    ]
    leaflet = f"/* {asset_text('leaflet/LICENSE.txt')} */\n{asset_text('leaflet/leaflet.js')}"
    style = "".join(map(asset_text, ("leaflet/leaflet.css", "page.css", "print.css")))
    before, _, after = document(title, body, style=style, scripts=[leaflet, bundled("report.js")]).partition(
        _DATA
    )
    return [before.encode(), ranking, after.encode()]
