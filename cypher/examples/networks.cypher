// Every stored network, with its published run.
// Parameters: none. Columns: network, nodes, links, run, finished.
MATCH (n:RankaggNetwork)
OPTIONAL MATCH (r:RankaggRun {id: n.published})
RETURN n.name AS network, r.nodes AS nodes, r.links AS links, r.id AS run, r.finished AS finished
ORDER BY network
