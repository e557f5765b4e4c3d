"""A folder with a jobs file, and ways to wait."""

import re
import time
from contextlib import contextmanager

import httpx
from support import TOWN, TOWN_LINKS, edges, finish, spawn, town_files

WITHOUT_D_E = edges(TOWN_LINKS.replace(" d-e,", ""))
TOWN_JOB = 'file = "town.csv"\nnodes = "town_nodes.csv"\n'


class Workplace:
    """The town's files, and one job on them."""

    def __init__(self, folder, name):
        self.folder, self.name, self.config = folder, name, folder / "jobs.toml"
        self.export(TOWN)
        self.configure()

    def export(self, links):
        town_files(self.folder, links)

    def configure(self, more="", job=TOWN_JOB):
        self.config.write_text(f"[networks.{self.name}]\n{job}{more}\n")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def serving(*arguments, **options):
    """`rankagg serve` as a process, on a free port. Yields a client; SIGTERM must then end it cleanly."""
    with spawn(*arguments, **options) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            process.terminate()
            outcome = finish(process)
    assert outcome.code == 0, outcome.err
