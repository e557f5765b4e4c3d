"""What Dask costs over threads on one machine, and a projection to more workers.

    python benchmarks/cluster_speed.py EDGES.csv

The projection takes the measured serial part, the work, and the cost of each task to the client,
which submits and sums them one by one. A task's result crosses a 10 Gbit/s link.
"""

import os
import sys
import time
from functools import partial

from distributed import LocalCluster
from timing import best, header, row

import rankagg_graph as rg
from rankagg_graph.centrality import pairs

BYTES_A_SECOND = 1.25e9


def measured(work):
    """Wall seconds, those of them inside the parallel part, and the size of each task's result."""
    inside, sizes, spread = [], [], pairs.spread

    def watched(*given, **named):
        started = time.perf_counter()
        for result in spread(*given, **named):
            sizes.append(sum(values.nbytes for values in result))
            yield result
        inside.append(time.perf_counter() - started)

    pairs.spread = watched
    try:
        return best(work, repeats=1), sum(inside), sizes
    finally:
        pairs.spread = spread


def main(path):
    cores, work = os.cpu_count(), partial(rg.centralities, path, ["betweenness"], exact=True)
    work()
    alone, parallel, sizes = measured(work)
    loopback = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    with (
        LocalCluster(n_workers=cores, threads_per_worker=1, host="127.0.0.1", **loopback) as cluster,
        rg.on_cluster(cluster.scheduler_address),
    ):
        work()
        spread = measured(work)[0]
    each_task = max(spread - alone, 0) * cores / len(sizes) + sizes[0] / BYTES_A_SECOND
    header("Setting", "Seconds", "Kind")
    row(f"{cores} threads", alone, "measured")
    row(f"{cores} Dask workers, {len(sizes)} tasks of {sizes[0] / 1e6:.0f} MB", spread, "measured")
    for workers in (10, 100):
        rounds = -(-len(sizes) // workers)
        busy = max(rounds * parallel * cores / len(sizes), len(sizes) * each_task)
        row(f"{workers} workers", alone - parallel + busy, "projection")
    print(
        f"Serial {alone - parallel:.1f} s, work {parallel * cores:.0f} core-seconds, {each_task * 1e3:.0f} "
        "ms a task."
    )


if __name__ == "__main__":
    main(sys.argv[1])
