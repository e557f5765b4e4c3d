"""Every feature through every interface that has it, at several sizes.

    python benchmarks/features_speed.py networks 1000 30000 300000
    python benchmarks/features_speed.py lists 50x20 1000x200 10000x200

A command is timed as a whole process, with its peak memory in GB. Python is one call in a running
process. HTTP is the first request of its kind after the run is served, in milliseconds.
"""

import argparse
import logging
import os
import tempfile
from functools import partial
from pathlib import Path

import httpx
from made_up import scored_lists, supply_network
from timing import header, row, seconds, serving, whole_command

import rankagg_graph as rg

METHODS = ("borda", "median", "rrf", "rra", "lls", "copeland", "mc4", "footrule", "kemeny")
WARMING = {"networks": "600", "lists": "40x30"}  # Kernels compile, and the JVM warms up.


def network_features(db, size, folder):
    """Each feature's command and call. The two work on stored networks of their own."""
    links, nodes = folder / "links.csv", folder / "nodes.csv"
    for table, path in zip(supply_network(int(size)), (links, nodes), strict=True):
        table.to_csv(path, index=False)
    jobs = folder / "jobs.toml"
    jobs.write_text('[networks.cli]\nfile = "links.csv"\nnodes = "nodes.csv"\n')
    file, stored, own = [links, "--nodes", nodes], ["--network", "cli"], db.network("py")
    load = ["load", *file, *stored], lambda: db.load(links, "py", nodes=nodes)

    def export(name):
        return ["export", *stored, "-o", folder / name], lambda: rg.export(own, folder / name)

    return {
        "rank FILE": (["rank", *file], lambda: rg.super_rank(links, nodes=nodes)),
        "health FILE": (["health", *file], lambda: rg.health(links, nodes=nodes)),
        "load": load,
        "rank --network": (["rank", *stored], lambda: db.rank("py")),
        "load again": load,
        "run, unchanged": (["run", jobs], None),
        "rank again, with intervals": (
            ["rank", *stored, "--intervals"],
            lambda: db.rank("py", intervals=True),
        ),
        "rank --around": (
            ["rank", *stored, "--around", 7, "--within", 8],
            lambda: db.rank("py", around=7, within=8),
        ),
        "top": (["top", *stored], lambda: db.top("py")),
        "query": (
            ["query", "top_nodes", "--param", "network=cli"],
            lambda: db.query("top_nodes", network="py"),
        ),
        "explain": (["explain", 7, *stored], lambda: rg.explain(own, 7)),
        "whatif": (["whatif", "--fail", 7, *stored], lambda: rg.whatif(own, fail=7)),
        "worst -k 5": (["worst", "-k", 5, *stored], lambda: rg.worst(own, 5)),
        "evaluate": (["evaluate", *stored], lambda: rg.evaluate(own)),
        "report": (["report", *stored, "-o", folder / "r.html"], lambda: rg.report(own, folder / "r.html")),
        **{
            f"export, {kind}": export(f"out.{kind}") for kind in ("csv", "gpkg", "geojson", "graphml", "xlsx")
        },
        "netsel --network": (["netsel", *stored], lambda: db.netsel(network="py")),
        "runs": (["runs", *stored], lambda: db.runs("py")),
        "runs --node": (["runs", "--node", 7, *stored], lambda: db.rank_history("py")),
        "diff": (["diff", *stored], lambda: db.diff("py")),
        "rollback": (["rollback", *stored], lambda: db.rollback("py")),
        "drop": (["drop", "--yes", *stored], None),
    }


def network_requests(client):
    get, post = client.get, client.post
    return {
        "top": partial(get, "/networks/py/top"),
        "one node": partial(get, "/networks/py/nodes/7"),
        "search": partial(get, "/networks/py/search?q=77"),
        "explain": partial(get, "/networks/py/explain?node=7"),
        "whatif": partial(post, "/networks/py/whatif", json={"nodes": ["7"]}),
        "runs": partial(get, "/networks/py/runs"),
        "runs --node": partial(get, "/networks/py/history?node=7"),
        "diff": partial(get, "/networks/py/diff"),
        "a page of nodes": partial(get, "/collections/py_nodes/items"),
        "links in a box": partial(get, "/collections/py_links/items?bbox=9,48,9.02,48.02"),
        "the whole map as a tile": partial(get, "/networks/py/tiles/0/0/0.mvt"),
    }


def list_features(db, size, folder):
    table, file = scored_lists(*map(int, size.split("x"))), folder / "lists.csv"
    table.to_csv(file)
    reading = {"layout": "rows", "values": "scores"}
    given, stored = [file, "--layout", "rows", "--values", "scores"], ["--collection", "cli"]
    return {
        "netsel FILE": (["netsel", *given], partial(rg.netsel, file, **reading)),
        "--method paper, with Leiden": (
            ["netsel", *given, "--method", "paper", "--communities", "leiden"],
            partial(rg.netsel, file, method="paper", communities="leiden", **reading),
        ),
        "its page": (
            ["netsel", *given, "-o", folder / "n.html"],
            lambda: rg.write_netsel_page(rg.netsel(file, **reading), folder / "n.html"),
        ),
        **{
            f"aggregate, {method}": (
                ["aggregate", *given, "--method", method],
                partial(rg.aggregate, file, method, **reading),
            )
            for method in METHODS
        },
        "load-lists": (["load-lists", *given, *stored], partial(db.load_lists, file, "py", **reading)),
        "netsel --collection": (["netsel", *stored], lambda: db.netsel("py")),
        "aggregate --collection": (["aggregate", *stored], lambda: rg.aggregate(db.lists("py"))),
        "drop": (["drop", "--yes", *stored], None),
    }


def list_requests(client):
    return {"netsel --collection": partial(client.get, "/netsel/py")}


def column(db, kind, size, folder):
    """Each feature's three cells at one size."""
    is_network, cells = kind == "networks", {}
    for name, (command, call) in (network_features if is_network else list_features)(
        db, size, folder
    ).items():
        if name == "run, unchanged":
            whole_command(*command)
        cells[name] = [
            "{:.1f} ({:.1f})".format(*whole_command(*command)),
            f"{seconds(call):.2f}" if call else "",
        ]
    with serving("/networks/py" if is_network else "/netsel/py") as (address, ready, _):
        cells["serve, until ready"] = [f"{ready:.1f}", ""]
        with httpx.Client(base_url=address, timeout=600) as client:
            for name, request in (network_requests if is_network else list_requests)(client).items():
                taken = request().raise_for_status().elapsed.total_seconds()
                cells.setdefault(name, ["", ""]).append(f"{1000 * taken:.0f}")
    drop = db.drop if is_network else db.drop_collection
    cells["drop"][1] = f"{seconds(lambda: drop('py')):.2f}"
    return {name: [*own, ""][:3] for name, own in cells.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=list(WARMING))
    parser.add_argument("sizes", nargs="+")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as home:
        os.environ["RANKAGG_HOME"] = home
        os.environ.pop("NEO4J_URI", None)
        try:
            with rg.connect() as db:
                _, *columns = (
                    column(db, given.kind, size, Path(home)) for size in (WARMING[given.kind], *given.sizes)
                )
        finally:
            whole_command("db", "stop")
    header("Feature", *(f"{way}, {size}" for way in ("Command", "Python", "HTTP") for size in given.sizes))
    for name in columns[0]:
        row(name, *(cells[name][way] for way in range(3) for cells in columns))


if __name__ == "__main__":
    main()
