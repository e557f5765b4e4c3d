"""The `rankagg` command: parse, call, print. Heavy imports wait inside the commands."""

import argparse
import gc
import importlib
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NoReturn

from rankagg_graph.cli import (
    database,
    decisions,
    demo,
    evaluation,
    history,
    lists,
    networks,
    service,
    storing,
    valves,
)
from rankagg_graph.cli.printing import printable
from rankagg_graph.errors import RankaggError

_LONG_LIVED = {"run", "serve"}
_INTERRUPTED = 130


def run() -> NoReturn:
    """The installed command."""
    signal.signal(signal.SIGINT, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Under cron, the locale is often ASCII.
    if _LONG_LIVED.isdisjoint(sys.argv[1:2]):
        gc.set_threshold(100_000)  # A command that soon ends need not look for garbage so often.
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # Every file is closed by now, and unloading NumPy, Numba and pandas is slow.


def main(arguments: Sequence[str]) -> int:
    options = build_parser().parse_args(arguments)
    log, messages = logging.getLogger("rankagg_graph"), logging.StreamHandler(sys.stderr)
    messages.setFormatter(_Printable())
    level, propagates = log.level, log.propagate
    log.addHandler(messages)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # Its errors reach the user as ours.
    try:
        _import_igraph_without_plotting()
        with _workers(getattr(options, "scheduler", None)):
            options.command(options)
        sys.stdout.flush()  # A full disk must show in the exit code.
    except RankaggError as error:
        log.error("rankagg: %s", error)
        return error.exit_code
    except MemoryError:
        log.error("rankagg: out of memory. Rank a subgraph, or use a larger machine.")
        return 1
    except BrokenPipeError:
        return 1
    except OSError as error:
        log.error("rankagg: %s", error)
        return 1
    except KeyboardInterrupt:
        log.error("rankagg: stopped.")
        return _INTERRUPTED
    finally:
        log.removeHandler(messages)
        log.setLevel(level)
        log.propagate = propagates
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rankagg",
        description="Find the critical nodes and links of a network, and keep the answer current in Neo4j.",
        epilog="Exit codes: 0 done, 2 bad input or usage, 3 database unreachable or refused, "
        "130 stopped by Ctrl-C, 1 anything else.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (demo, storing, networks, decisions, valves, evaluation, lists, history, service, database):
        group.register(commands)
    return parser


def _import_igraph_without_plotting() -> None:
    """igraph loads matplotlib's pyplot if it can, which costs half a second. No command plots through it."""
    if "matplotlib" not in sys.modules:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("igraph")
        finally:
            del sys.modules["matplotlib"]


def _workers(scheduler: str | None) -> AbstractContextManager[None]:
    if scheduler is None:
        return nullcontext()
    from rankagg_graph.runtime.cluster import on_cluster

    return on_cluster(scheduler)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"rankagg-graph {version('rankagg-graph')}")
        parser.exit()


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().format(record).split("\n")))


def _interrupt(*_: object) -> NoReturn:
    """Clean up if that is quick. A transaction that is cut off rolls back by itself."""
    sys.unraisablehook = lambda _: None  # In a callback or finaliser, Python would print it and go on.
    deadline = threading.Timer(1, os._exit, [_INTERRUPTED])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt
