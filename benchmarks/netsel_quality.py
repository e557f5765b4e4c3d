"""The adjusted Rand index of NetSel's default, of the paper's method, and of k-means told the true count.

    python benchmarks/netsel_quality.py [DATA_FOLDER] [--seeds 20] [--first-seed 0] [--no-peers]

DATA_FOLDER holds tissue_gene_expression.csv: sample, tissue, then a column a gene (R's dslabs).
"""

import argparse
import logging
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from rankagg_graph.api.lists import simulate
from rankagg_graph.list_selection.analysis import analyse
from rankagg_graph.list_selection.grouping import Settings
from rankagg_graph.model.lists import from_matrix

KINDS = {"unrelated": 0.0, "overlapping": 0.7, "one group": None}
SHAPES = {
    "10 lists": {"sizes": [4, 4], "outliers": 2},
    "13 lists, in pairs": {"sizes": [2] * 4},
    "25 lists": {"sizes": [5] * 4},
    "105 lists": {"sizes": [25] * 4},
    "2,000 lists": {"sizes": [499, 499, 499, 498]},
    "sizes 60/20/5/3": {"sizes": [60, 20, 5, 3]},
    "rounded scores": {"sizes": [25] * 4, "rounded": True},
    "top 20": {"sizes": [25] * 4, "top": 20},
    "20 items": {"sizes": [25] * 4, "items": 20},
    "8 items": {"sizes": [25] * 4, "items": 8},
}
SCENARIOS = {
    "1A": {},
    "2A": {"outliers": 5},
    "1B": {"separated": False},
    "Centres 0.3 apart": {"between": 0.3},
}
WITHIN = (0.05, 0.1, 0.2)
MOST_FOR_PAPER = 500


def planted(seed, likeness, sizes, outliers=5, items=300, rounded=False, top=None, noise=0.5):
    """Scores of groups whose centres share `likeness` of a common trend, then of unrelated outliers."""
    random = np.random.default_rng(seed)
    if likeness is None:
        likeness, sizes = 0.0, [sum(sizes)]
    own = random.normal(size=(len(sizes), items))
    centres = likeness * random.normal(size=items) + np.sqrt(1 - likeness**2) * own
    truth = np.repeat(np.arange(len(sizes)), sizes)
    members = centres[truth] + random.normal(scale=noise, size=(len(truth), items))
    scores = np.vstack([members, random.normal(size=(outliers, items))])
    if top:
        scores[rankdata(-scores, axis=1) > top] = np.nan
    return scores.round() if rounded else scores, np.append(truth, len(sizes) + np.arange(outliers))


def ballots(seed):
    """15,000 ballots on five items, from two parties whose favourite orders mismatch in 7 pairs of 10."""
    random = np.random.default_rng(seed)
    truth = np.repeat([0, 1], [9000, 6000])
    return np.array([[4, 3, 2, 1, 0], [1, 0, 3, 4, 2]])[truth] + random.normal(0, 0.8, (15000, 5)), truth


def exchanged(seed, sizes, **details):
    """Scores and truth from the paper's simulator."""
    lists = simulate(sizes, seed=seed, **details)
    return -lists.spread(lists.ranks), lists.labels


def group_count(scores):
    table = communities(scores, "default")
    return table["community"][~table["outlier"]].nunique()


def communities(scores, method):
    return analyse(from_matrix(scores, are_scores=True), Settings(method)).table


def indices(scores, truth, peers):
    found = {"default": communities(scores, "default")["community"]}
    if peers:
        ranks = rankdata(np.nan_to_num(scores, nan=-np.inf), axis=1)
        found["k-means"] = KMeans(len(set(truth)), n_init=3, random_state=0).fit_predict(ranks)
        if len(scores) <= MOST_FOR_PAPER:
            found["paper"] = communities(scores, "paper")["community"]
    return {name: adjusted_rand_score(truth, labels) for name, labels in found.items()}


def mean_cells(found):
    means = found.mean()
    return " | ".join(
        f"{means[each]:.3f}" if each in means else "not run" for each in ("default", "paper", "k-means")
    )


def report(name, cases, peers):
    print(f"| {name} | {mean_cells(pd.DataFrame([indices(*case, peers) for case in cases]))} |", flush=True)


def report_scenarios(seeds, peers):
    print(
        "\n| Scenario | Within | Default | Paper | k-means | Seeds at 0.98 | Most groups |\n"
        + "|---" * 7
        + "|"
    )
    for (name, details), within in product(SCENARIOS.items(), WITHIN):
        cases = [exchanged(seed, [25] * 4, within=within, **details) for seed in seeds]
        found = pd.DataFrame([indices(*case, peers) for case in cases])
        right, most = (found["default"] >= 0.98).sum(), max(group_count(scores) for scores, _ in cases)
        print(f"| {name} | {within} | {mean_cells(found)} | {right} | {most} |", flush=True)


def report_single_groups(seeds):
    sizes = (4, 6, 9, 15, 25, 50)
    kinds = {
        f"{items} items, noise {noise}": partial(planted, likeness=0, outliers=0, items=items, noise=noise)
        for items, noise in ((6, 0.5), (12, 0.5), (12, 1), (16, 1), (20, 1.4), (30, 0.5), (30, 1), (300, 0.5))
    }
    kinds["Top 20 of 300"] = partial(planted, likeness=0, outliers=0, top=20)
    kinds |= {f"Block exchange, {within}": partial(exchanged, within=within) for within in (0.05, 0.2)}
    print(
        f"\n| One group: share split | {' | '.join(f'{size} lists' for size in sizes)} |\n" + "|---" * 7 + "|"
    )
    for name, make in kinds.items():
        shares = [np.mean([group_count(make(seed, sizes=[size])[0]) > 1 for seed in seeds]) for size in sizes]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    print("| Lists | Default | Paper | k-means |\n|---|---|---|---|")
    if given.data:
        tissues = pd.read_csv(given.data / "tissue_gene_expression.csv", index_col="sample")
        truth = tissues.pop("tissue").to_numpy()
        report("189 tissue samples, raw", [(tissues.to_numpy(), truth)], given.peers)
        subsets = (
            np.random.default_rng(seed).permutation(len(truth))[: 100 + seed % 2 * 50] for seed in seeds
        )
        report(
            "100 or 150 of them", ((tissues.to_numpy()[each], truth[each]) for each in subsets), given.peers
        )
    for shape, details in SHAPES.items():
        for kind, likeness in KINDS.items():
            report(f"{shape}, {kind}", (planted(seed, likeness, **details) for seed in seeds), given.peers)
    report("15,000 ballots, two groups", map(ballots, seeds), given.peers)
    for name, details in {"whole": {}, "top 10": {"top": 10}, "five items": {"items": 5}}.items():
        noise = (planted(seed, 0, [1], outliers=99, **details)[0] for seed in seeds)
        clean = sum(communities(scores, "default")["outlier"].all() for scores in noise)
        print(f"100 unrelated lists, {name}: all outliers on {clean} of {len(seeds)} seeds")
    report_scenarios(seeds, given.peers)
    report_single_groups(range(seeds.start, seeds.start + 25 * len(seeds)))


if __name__ == "__main__":
    main()
