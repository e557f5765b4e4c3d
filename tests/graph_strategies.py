import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import strategies as st


@st.composite
def graphs(draw, directed=None, most_nodes=150, connected=False):
    """Seeded graphs from forests to dense ones. Small whole costs make many ties, and exact ones."""
    size = draw(st.integers(2, most_nodes))
    is_directed = draw(st.booleans()) if directed is None else directed
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    graph = nx.empty_graph(size, nx.DiGraph if is_directed else nx.Graph)
    pairs = random.integers(size, size=(int(size * draw(st.sampled_from([0.6, 1, 1.5, 4]))), 2)).tolist()
    if connected:
        pairs += [(node, (node + 1) % size) for node in range(size)]
    most_cost = draw(st.sampled_from([1, 3, 1000]))
    graph.add_weighted_edges_from((u, v, int(random.integers(1, most_cost + 1))) for u, v in pairs if u != v)
    if not graph.number_of_edges():
        graph.add_edge(0, 1, weight=1)
    return graph


def streets(directed=False):
    """A grid with a third of its streets gone, which leaves islands and dead ends too."""
    random = np.random.default_rng(0)
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(70, 70))
    table = nx.to_pandas_edgelist(grid).sample(frac=0.67, random_state=0)
    if directed:
        table = pd.concat([table, table.rename(columns={"source": "target", "target": "source"})]).sample(
            frac=0.97, random_state=0
        )
    return table.assign(length=random.uniform(1, 2, len(table)))
