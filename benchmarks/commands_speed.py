"""Every network command as a whole process, on networks of any size.

    python benchmarks/commands_speed.py EDGES.csv...

Each cell is seconds, and peak memory in GB, for one run against a temporary local Neo4j.
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import header, row, whole_command


def commands(path, folder):
    stored, node = ["--network", path.stem], pd.read_csv(path, nrows=1, dtype=str).iloc[0, 0]
    return {
        "rank FILE": ["rank", path],
        "load": ["load", path, *stored],
        "rank --network": ["rank", *stored],
        "top": ["top", *stored],
        "explain": ["explain", node, *stored],
        "whatif": ["whatif", "--fail", node, *stored],
        "worst -k 5": ["worst", "-k", 5, *stored],
        "evaluate": ["evaluate", *stored],
        "report": ["report", *stored, "-o", folder / "report.html"],
        "export, GeoPackage": ["export", *stored, "-o", folder / "layers.gpkg"],
        "netsel --network": ["netsel", *stored],
        "diff": ["diff", *stored],
        "drop": ["drop", "--yes", *stored],
    }


def main(paths):
    with tempfile.TemporaryDirectory() as home:
        os.environ["RANKAGG_HOME"] = home
        os.environ.pop("NEO4J_URI", None)
        plans = [commands(path, Path(home)) for path in paths]
        header("Command", *(path.stem for path in paths))
        try:
            whole_command("db", "start")
            for name in plans[0]:
                whole_command(*plans[0][name] if name != "drop" else ["--version"])  # Compiles its kernels.
                row(name, *("{:.1f} ({:.1f})".format(*whole_command(*plan[name])) for plan in plans))
        finally:
            whole_command("db", "stop")


if __name__ == "__main__":
    main([Path(path) for path in sys.argv[1:]])
