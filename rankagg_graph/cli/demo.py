"""The demo: the main job, on data that ships with the package."""

import logging
from argparse import Namespace
from pathlib import Path

from rankagg_graph.cli.lists import print_families
from rankagg_graph.cli.options import Commands, add_command
from rankagg_graph.cli.printing import print_table

log = logging.getLogger(__name__)

DATA = Path(__file__).parents[1] / "demo_data"
NAME = "oberrhein_demo"

_NEXT = f"""
Try next:
  rankagg top --network {NAME} --links
  rankagg query worst_outages --network {NAME}
  rankagg export --network {NAME} -o {NAME}.csv
  rankagg serve
  rankagg rank YOUR_EDGES.csv
  rankagg db stop"""


def register(commands: Commands) -> None:
    add_command(commands, "demo", demo)


def demo(_: Namespace) -> None:
    """Start Neo4j, then load, rank and publish a real power grid."""
    from multiprocessing.pool import ThreadPool

    from rankagg_graph.api.connection import Connection
    from rankagg_graph.api.networks import super_rank
    from rankagg_graph.workflows.connecting import find_address, open_database

    links, nodes = DATA / "oberrhein_links.csv", DATA / "oberrhein_nodes.csv"
    with ThreadPool(1) as background:
        address = background.apply_async(find_address)
        super_rank(links, nodes=nodes, by_family=True)  # Compiles the kernels while the server starts.
        database = open_database(address.get())
    with Connection(database) as connection:
        connection.load(links, NAME, nodes=nodes)
        connection.rank(NAME)
        print("The most critical buses of a 20 kV grid on the Upper Rhine, read back with Cypher:\n")
        print_table(connection.query("top_nodes", network=NAME))
        print("\nNetSel's families of measures that rank those buses alike:\n")
        print_families(connection.netsel(network=NAME))
    print(_NEXT)
