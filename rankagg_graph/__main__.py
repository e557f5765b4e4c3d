"""`python -m rankagg_graph` is the `rankagg` command."""

from rankagg_graph.cli import run

run()
