"""Commands that rank and export networks."""

import logging
from argparse import Namespace
from typing import TYPE_CHECKING

from rankagg_graph.cli import options as shared
from rankagg_graph.cli.options import Commands, add_command
from rankagg_graph.cli.printing import ROWS_FOR_PEOPLE, log_health, print_json, print_table

if TYPE_CHECKING:
    from rankagg_graph.model.network import Entity
    from rankagg_graph.model.stored import Ranked

log = logging.getLogger(__name__)

_LINKS = "the links' table, not the nodes'"
_RANKING_FILES = (
    "the whole result: .csv .tsv .json .parquet, or with all properties .gpkg .geojson .graphml .xlsx"
)


def register(commands: Commands) -> None:
    parser = add_command(commands, "rank", rank)
    shared.add_graph(parser)
    shared.add_output(parser, _RANKING_FILES)
    shared.add_listing(parser)
    parser.add_argument(
        "--intervals", action="store_true", help="add each asset's best and worst rank under other weights"
    )
    links = parser.add_mutually_exclusive_group()
    shared.add_links(links, _LINKS)
    links.add_argument("--skip-links", action="store_false", dest="links", help="rank and publish nodes only")

    parser = add_command(commands, "top", top)
    shared.add_graph(parser)
    shared.add_listing(parser)
    shared.add_links(parser, _LINKS)

    parser = add_command(commands, "export", export)
    shared.add_graph(parser)
    shared.add_output(parser, _RANKING_FILES, required=True)
    shared.add_links(parser, _LINKS)

    parser = add_command(commands, "health", health)
    shared.add_graph(parser)
    shared.add_output(parser, "every finding: .csv .tsv .json .parquet .xlsx")
    shared.add_listing(parser)


def rank(options: Namespace) -> None:
    """Rank a file, or rank a stored network and publish its scores."""
    from rankagg_graph.workflows.exporting import RANKING_FORMATS

    shared.check_output(options, RANKING_FORMATS)
    if options.network is None:
        ranked, where = _ranking(options)
        log_health(ranked.network)
    else:
        ranked, where = _published_anew(options), ()
    with shared.after_publishing(ranked.run is not None):
        _log_shares(ranked, options.entity)
        if options.output:
            _write(ranked, where, options)
        _show(ranked, where, options)


def top(options: Namespace) -> None:
    """Print the most critical nodes or links."""
    from rankagg_graph.workflows.requests import Request

    options.top = options.top or ROWS_FOR_PEOPLE
    if options.network is not None and shared.request(options) == Request(prefix=options.prefix):
        from rankagg_graph.store.networks import require_network
        from rankagg_graph.store.publish import require_run
        from rankagg_graph.workflows.connecting import open_database
        from rankagg_graph.workflows.published import published_top

        with open_database() as database:
            if options.json:
                links = options.entity == "link"
                table = published_top(
                    database, options.network, options.top, prefix=options.prefix, links=links
                )
                print_json(table.reset_index())
                return
            require_run(database, require_network(database, options.network), options.prefix)
    _show(*_ranking(options), options)


def export(options: Namespace) -> None:
    """Write the scores as a table or as GIS layers."""
    from rankagg_graph.workflows.exporting import RANKING_FORMATS

    shared.check_output(options, RANKING_FORMATS)
    _write(*_ranking(options), options)
    log.info("Wrote %s.", options.output)


def health(options: Namespace) -> None:
    """List islands, near misses, duplicates, missing costs and demand with no source."""
    from rankagg_graph.formats.writers.results import TABLE_FORMATS, write_table
    from rankagg_graph.health_checks import health_report, health_summary
    from rankagg_graph.workflows.graphs import described_network

    shared.check_output(options, TABLE_FORMATS)
    with shared.opened_graph(options) as graph:
        report = health_report(described_network(graph, shared.request(options)))
    log.info("%s", "\n".join(health_summary(report)) or "Nothing to report.")
    if options.output:
        write_table(options.output, report)
    if options.json or len(report):
        (print_json if options.json else print_table)(report[: options.top])


def _ranking(options: Namespace) -> tuple["Ranked", tuple[str, ...]]:
    """Give the ranking, and the conditions on the links that are wanted."""
    from rankagg_graph.workflows.exporting import wants_layers
    from rankagg_graph.workflows.graphs import ranking_of

    request, has_both = shared.request(options), wants_layers(getattr(options, "output", None))
    request, where = (
        request.without_link_filter() if options.entity == "link" and not has_both else (request, ())
    )
    with shared.opened_graph(options) as graph:
        entity = None if has_both else options.entity
        named, described = _printed_names(options), has_both or bool(where)
        return ranking_of(graph, request, entity=entity, labelled=named, described=described), where


def _printed_names(options: Namespace) -> tuple["Entity", ...]:
    """Say whose names the output has. A link goes by those of its ends too."""
    return () if options.command is export or options.json else ("node", options.entity)


def _published_anew(options: Namespace) -> "Ranked":
    from dataclasses import replace

    from rankagg_graph.workflows.connecting import open_database
    from rankagg_graph.workflows.exporting import wants_layers
    from rankagg_graph.workflows.graphs import with_labels
    from rankagg_graph.workflows.neo4j_graph import Neo4jGraph
    from rankagg_graph.workflows.ranking import rank_stored

    with open_database() as database:
        ranked = rank_stored(database, options.network, shared.request(options))
        graph = Neo4jGraph(database, options.network)
        named, described = _printed_names(options), wants_layers(options.output)
        network = with_labels(graph, ranked.network, named, described=described)
    if run := ranked.run:
        log.info("Published run %s as %s_rank, %s_score, ...", run.id, run.prefix, run.prefix)
    else:
        log.info("Nothing was published: a subgraph needs a --prefix of its own.")
    return replace(ranked, network=network)


def _write(ranked: "Ranked", where: tuple[str, ...], options: Namespace) -> None:
    from rankagg_graph.scoring.top_lists import chosen_links
    from rankagg_graph.workflows.exporting import write_ranking

    write_ranking(options.output, chosen_links(ranked, where), links=options.entity == "link")


def _show(ranked: "Ranked", where: tuple[str, ...], options: Namespace) -> None:
    """A program gets a row for every asset, and a person one for each weak spot."""
    from rankagg_graph.scoring.top_lists import chosen_links, for_people
    from rankagg_graph.workflows.exporting import score_table

    scores = ranked.scores
    if scores.estimate:
        log.warning("%s", scores.estimate.describe())
    for line in scores.outage.sentences() if scores.outage else ():
        log.info("%s", line)
    if options.json:
        table = score_table(chosen_links(ranked, where), links=options.entity == "link")[: options.top]
        print_json(table.reset_index())
    else:
        print_table(for_people(ranked, options.entity, options.top or ROWS_FOR_PEOPLE, where))


def _log_shares(ranked: "Ranked", entity: "Entity") -> None:
    from rankagg_graph.ranking.lls import shares
    from rankagg_graph.ranking.super_ranking import factors

    importance, weights = ranked.scores.merged(entity)
    parts = zip(weights, shares(factors(importance, weights).to_numpy()), strict=True)
    log.info(
        "Each measure's share of the result: %s.", ", ".join(f"{name} {share:z.0%}" for name, share in parts)
    )
