"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from statistics import median

RANKAGG = [sys.executable, "-m", "rankagg_graph"]


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best(work, repeats=3, *, enough=10):
    """The best of a few runs. Work that takes over `enough` seconds runs once."""
    times = [seconds(work)]
    while len(times) < repeats and times[0] < enough:
        times.append(seconds(work))
    return min(times)


def whole_command(*arguments, repeats=1):
    """The median seconds of `rankagg` as a process, and its peak memory in GB."""
    times, peak = [], 0
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(
            [*RANKAGG, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(messages)
        times.append(time.perf_counter() - started)
        peak = max(peak, usage.ru_maxrss * 1024 / 1e9)
    return median(times), peak


def header(*names):
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )
