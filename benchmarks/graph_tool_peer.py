"""graph-tool's betweenness, for centrality_speed.py. It runs in the Python that has graph-tool."""

import sys

import numpy as np
from graph_tool import Graph
from graph_tool.centrality import betweenness
from timing import best

given = np.load(sys.argv[1])
graph = Graph(directed=bool(given["directed"]))
graph.add_edge_list(given["ends"])
weight = graph.new_edge_property("double", given["costs"]) if len(given["costs"]) else None
print(best(lambda: betweenness(graph, weight=weight, norm=False), enough=2))
