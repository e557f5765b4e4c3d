"""The slowest commands on a large stored network, side by side with another checkout.

    python benchmarks/commands_against_release.py OLD_CHECKOUT [--nodes 300000] [--repeats 2]

Each checkout has its own local Neo4j. A small network goes first, so that compiling is not timed.
"""

import argparse
import os
import tempfile
from contextlib import chdir
from pathlib import Path

from made_up import supply_network
from timing import header, row, whole_command

COMMANDS = ("worst -k 5", "evaluate", "report -o out.html", "export -o out.xlsx")
WARMING = 12_000


def seconds_with(checkout, nodes, repeats):
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ.update(RANKAGG_HOME=home, PYTHONPATH=str(checkout))
        os.environ.pop("NEO4J_URI", None)
        try:
            seconds_at(WARMING, 1)
            return seconds_at(nodes, repeats)
        finally:
            whole_command("db", "stop")


def seconds_at(nodes, repeats):
    for table, name in zip(supply_network(nodes), ("links.csv", "nodes.csv"), strict=True):
        table.to_csv(name, index=False)
    stored = "--network", f"n{nodes}"
    whole_command("load", "links.csv", "--nodes", "nodes.csv", *stored)
    whole_command("rank", *stored)
    return [whole_command(*command.split(), *stored, repeats=repeats)[0] for command in COMMANDS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old_checkout", type=Path)
    parser.add_argument("--nodes", type=int, default=300_000)
    parser.add_argument("--repeats", type=int, default=2, help="the median of these is shown")
    given = parser.parse_args()
    checkouts = given.old_checkout.resolve(), Path(__file__).resolve().parents[1]
    old, new = (seconds_with(checkout, given.nodes, given.repeats) for checkout in checkouts)
    header("Command", "Old, seconds", "New, seconds", "Ratio")
    for command, before, now in zip(COMMANDS, old, new, strict=True):
        row(command, before, now, f"{before / now:.1f}×")


if __name__ == "__main__":
    main()
