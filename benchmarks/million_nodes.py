"""A road network of a million nodes, from file to Neo4j to the service's top list, with default settings.

python benchmarks/million_nodes.py FLA.gr.xz
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import header, row, serving, whole_command


def main(path):
    with tempfile.TemporaryDirectory() as home:
        os.environ["RANKAGG_HOME"] = home
        os.environ.pop("NEO4J_URI", None)
        roads = Path(home, "roads.csv")
        pd.read_csv(path, sep=" ", skiprows=1, names=["source", "target"]).to_csv(roads, index=False)
        header("Step", "Seconds", "Our peak memory, GB")
        try:
            whole_command("db", "start")
            row("load", *whole_command("load", roads, "--network", "roads"))
            row("rank --network", *whole_command("rank", "--network", "roads"))
            row("top --network", *whole_command("top", "--network", "roads"))
            with serving("/networks/roads/top") as (_, *ready):
                row("serve, until the top list answers", *ready)
            row("load again", *whole_command("load", roads, "--network", "roads"))
        finally:
            whole_command("db", "stop")


if __name__ == "__main__":
    main(sys.argv[1])
