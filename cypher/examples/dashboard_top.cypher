// The most critical nodes, from the published run: never a mix of two runs, even during a publish.
// Parameters: network, limit (up to 1,000). Columns: rank, id, score, run.
MATCH (n:RankaggNetwork {name: $network})
MATCH (r:RankaggRun {id: n.published})
UNWIND range(0, size(r.top_ids) - 1) AS i
RETURN r.top_ranks[i] AS rank, r.top_ids[i] AS id, r.top_scores[i] AS score, r.id AS run
ORDER BY i
LIMIT $limit
