import networkx as nx
import numpy as np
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
