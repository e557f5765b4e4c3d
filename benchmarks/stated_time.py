"""The time that a long job states, against the time that it then takes, on inputs of unlike shapes.

    python benchmarks/stated_time.py [--water MODEL.inp] [--power CASE.m] [--only WORD]

A job runs from its notice to the next one, or to the end of the call.
"""

import argparse
import logging
import re
import time
from functools import partial

import networkx as nx
import numpy as np
from made_up import supply_network
from timing import header, row

import rankagg_graph as rg


class Notices(logging.Handler):
    """Keeps each notice's job, its stated seconds, and when it came."""

    def __init__(self):
        super().__init__()
        self.heard = []

    def emit(self, record):
        if found := re.match(r"(.*): expect about ([\d,]+) (s|minutes)", record.getMessage()):
            stated = float(found[2].replace(",", "")) * (1 if found[3] == "s" else 60)
            self.heard.append((found[1], stated, time.perf_counter()))


def with_lengths(graph):
    table = nx.to_pandas_edgelist(nx.convert_node_labels_to_integers(graph))
    return table.assign(length=np.random.default_rng(0).uniform(1, 10, len(table)))


def calls(water, power):
    exact = partial(rg.centralities, measures=["betweenness"], exact=True)
    lattice = with_lengths(nx.grid_2d_graph(300, 300))
    yield "A lattice, 300 × 300, in hops", partial(exact, lattice, hops=True)
    yield "The lattice, by cost", partial(exact, lattice)
    tangle = with_lengths(nx.random_regular_graph(3, 20_000, 0))
    yield "Random 3-regular, 20,000 nodes", partial(exact, tangle)
    yield "Supply network, 300,000 nodes", partial(exact, supply_network(300_000)[0], measures=["harmonic"])
    town = supply_network(10_000)[0]
    yield "Supply network, 10,000 nodes", partial(exact, town, measures=["vulnerability"])
    streets = with_lengths(nx.grid_2d_graph(100, 100))
    yield "A lattice, 100 × 100, evaluated", partial(rg.evaluate, streets)
    yield "2,500 lists, by the paper's method", partial(rg.netsel, rg.simulate([1250] * 2), method="paper")
    if water:
        yield "The water model", partial(rg.rank_links, water, measures=["consequence"])
    if power:
        yield "The power case's worst pair", partial(rg.worst, power, links=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--water")
    parser.add_argument("--power")
    parser.add_argument("--only", default="", help="run the inputs whose names have this word")
    given, notices = parser.parse_args(), Notices()
    logging.getLogger("rankagg_graph").addHandler(notices)
    header("Input", "Job", "Stated", "Taken", "Taken over stated")
    for name, call in calls(given.water, given.power):
        if given.only not in name:
            continue
        notices.heard.clear()
        call()
        ends = [*(started for _, _, started in notices.heard), time.perf_counter()][1:]
        for (job, stated, started), ended in zip(notices.heard, ends, strict=True):
            row(name, job, stated, ended - started, f"{(ended - started) / stated:.2f}")


if __name__ == "__main__":
    main()
