"""Ranked lists beside the peers, in one run: R's pcaPP, pandas, ranx and pyFLAGR.

    python -m venv peers && peers/bin/pip install ranx pyflagr
    python benchmarks/lists_speed.py --peers peers/bin/python [--only distances netsel fusion] [--tiny]

Every figure is the best of three runs, or one run if that takes over ten seconds.
A sample of the answers is checked against pcaPP's and
ranx's. pcaPP needs Rscript (Debian: r-cran-pcapp). `--tiny` only shows that everything runs.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from timing import best

from rankagg_graph.api.lists import aggregate, kendall_distances, netsel
from rankagg_graph.formats.lists import read_lists
from rankagg_graph.ranking.consensus import consensus

COR_FK = """
library(pcaPP); x <- as.matrix(read.table(commandArgs(TRUE)))
seconds <- min(replicate(3, system.time(cor.fk(x))[[3]]))
cat(seconds, cor.fk(x[, 1], x[, 2]))
"""


def report(job, ours, peer, theirs):
    print(f"| {job} | {ours:.3f} s | {peer} | {theirs:.3f} s | {theirs / ours:,.1f}× |", flush=True)


def tau_of(two):
    """Tau-b from our distances. A list's distance to a constant one, at penalty 1, is its untied share."""
    opposed = kendall_distances(two, penalty=0)[0, 1]
    shares = kendall_distances([*two, np.ones(two.shape[1])], penalty=1)
    lopsided, untied = shares[0, 1] - opposed, shares[2, :2]
    return ((untied.sum() - lopsided) / 2 - 2 * opposed) / np.sqrt(untied.prod())


def distances(given, folder):
    if not shutil.which("Rscript"):
        sys.exit("The distance benchmark needs Rscript with pcaPP. Install them, or leave it out of --only.")
    random = np.random.default_rng(0)
    for lists, items in [(8, 30)] if given.tiny else [(1000, 200), (400, 1000), (100, 20_000)]:
        for kind, levels in {"no ties": 2**62, "ties": items // 10}.items():
            ranks = rankdata(random.integers(levels, size=(lists, items)), axis=1)
            np.savetxt(folder / "ranks.txt", ranks.T, fmt="%.1f")
            answer = subprocess.check_output(["Rscript", "-e", COR_FK, folder / "ranks.txt"], text=True)
            seconds, tau = map(float, answer.split())
            np.testing.assert_allclose(tau_of(ranks[:2]), tau, atol=1e-6)
            ours = best(partial(kendall_distances, ranks))
            report(f"Distances, {lists:,} lists × {items:,} items, {kind}", ours, "pcaPP", seconds)


def whole_netsel(given, folder):
    lists, items, sample = (100, 50, 5) if given.tiny else (10_000, 200, 80)
    random = np.random.default_rng(0)
    scores = random.normal(size=(10, items))[np.arange(lists) % 10] + random.normal(0, 0.5, (lists, items))
    assert len(netsel(scores).communities) == 10
    ours = best(partial(netsel, scores))
    sampled = best(partial(pd.DataFrame(scores[:sample].T).corr, "kendall"))
    theirs = sampled * lists * (lists - 1) / (sample * (sample - 1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    job = f"NetSel, {lists:,} lists × {items:,} items, {peak / 1e9:.2f} GB at the peak"
    report(job, ours, f"pandas' matrix alone, scaled from {sample} lists", theirs)


def fusion(given, folder):
    """Both sides start from the same stage: parsed runs, a DataFrame, or a file."""
    if not given.peers:
        sys.exit("The fusion benchmark needs --peers, a Python with ranx and pyflagr.")
    random = np.random.default_rng(0)
    for runs, topics, depth in [(3, 2, 10)] if given.tiny else [(20, 50, 1000), (100, 1, 1000)]:
        rows = [
            (f"q{topic}", f"run{run}", f"doc{document}", depth - place)
            for topic in range(topics)
            for run in range(runs)
            for place, document in enumerate(random.permutation(3 * depth)[:depth])
        ]
        frame = pd.DataFrame(rows, columns=["topic", "run", "doc", "score"])
        file = folder / "runs.csv"
        frame.to_csv(file, index=False)
        script = Path(__file__).with_name("lists_speed_peers.py")
        peers = json.loads(subprocess.check_output([given.peers, script, file], text=True).splitlines()[-1])
        fused = aggregate(frame, "rrf", topic="q0")
        np.testing.assert_allclose(fused["score"][0], peers["best rrf score"])
        parsed = [read_lists(part) for _, part in frame.groupby("topic")]
        job = f"{runs} runs × {topics} topics × {depth:,} documents"
        for method in ("borda", "rrf"):
            ours = best(partial(fuse_each, parsed, method))
            report(f"{method}, {job}, parsed", ours, "ranx", peers[f"ranx {method}"])
            ours = best(partial(aggregate, frame, method))
            report(f"{method}, {job}, from a DataFrame", ours, "ranx", peers[f"ranx {method} from a frame"])
        ours = best(partial(aggregate, frame))
        report(f"borda, {job}, from a DataFrame", ours, "pyFLAGR", peers["pyflagr from a frame"])
        ours = best(partial(aggregate, file))
        report(f"borda, {job}, from a file", ours, "pyFLAGR", peers["pyflagr from a file"])


def fuse_each(topics, method):
    return [consensus(lists, method) for lists in topics]


def main():
    parts = {"netsel": whole_netsel, "distances": distances, "fusion": fusion}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", help="a Python that has ranx and pyflagr")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--tiny", action="store_true")
    given = parser.parse_args()
    print("| Job | rankagg | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.only:
            parts[name](given, Path(folder))


if __name__ == "__main__":
    main()
