"""What the benchmarks share."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.error import URLError
from urllib.request import urlopen

RANKAGG = [sys.executable, "-m", "rankagg_graph"]
# A child's peak memory starts at its parent's, so a small process stands between.
_WATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9)
sys.exit(code)
"""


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
    runs = []
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-c", _WATCH, *RANKAGG, *map(str, arguments)], capture_output=True
        )
        if done.returncode:
            sys.exit(done.stderr.decode())
        runs.append([float(figure) for figure in done.stdout.split()])
    return median(taken for taken, _ in runs), max(peak for _, peak in runs)


@contextmanager
def serving(path):
    """Run `rankagg serve` until `path` answers. Yields its address, seconds so far, and peak GB."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, started = f"http://127.0.0.1:{port}", time.perf_counter()
    with subprocess.Popen([*RANKAGG, "serve", "--port", str(port)], stderr=subprocess.DEVNULL) as service:
        try:
            while not _answers(address + path):
                if service.poll() is not None or time.perf_counter() > started + 600:
                    sys.exit("The service did not answer.")
                time.sleep(0.1)
            peak = Path(f"/proc/{service.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            yield address, time.perf_counter() - started, int(peak) * 1024 / 1e9
        finally:
            service.terminate()


def _answers(url):
    with suppress(URLError), urlopen(url):
        return True
    return False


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
