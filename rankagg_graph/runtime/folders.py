"""Where rankagg-graph keeps its files."""

import os
from pathlib import Path

import platformdirs

_APPLICATION = "rankagg-graph"


def home_folder() -> Path:
    """The user's data: the local Neo4j's database, settings and password."""
    chosen = os.environ.get("RANKAGG_HOME")
    folder = Path(chosen).expanduser() if chosen else platformdirs.user_data_path(_APPLICATION)
    return folder.resolve()


def cache_folder() -> Path:
    """What can be made again: downloads and compiled kernels."""
    return platformdirs.user_cache_path(_APPLICATION)
