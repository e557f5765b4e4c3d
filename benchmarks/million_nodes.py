"""A road network of a million nodes, from file to Neo4j to the service's top list, with default settings.

python benchmarks/million_nodes.py FLA.gr.xz
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pandas as pd
from timing import RANKAGG, header, row, whole_command


def served_top():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started = time.perf_counter()
    with subprocess.Popen([*RANKAGG, "serve", "--port", str(port)], stderr=subprocess.DEVNULL) as service:
        try:
            for _ in range(3000):
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/networks/roads/top").is_success:
                        status = Path(f"/proc/{service.pid}/status").read_text()
                        return time.perf_counter() - started, int(
                            status.split("VmHWM:")[1].split()[0]
                        ) * 1024 / 1e9
                time.sleep(0.1)
        finally:
            service.terminate()
    sys.exit("The service did not answer.")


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
            row("serve, until the top list answers", *served_top())
            row("load again", *whole_command("load", roads, "--network", "roads"))
        finally:
            whole_command("db", "stop")


if __name__ == "__main__":
    main(sys.argv[1])
