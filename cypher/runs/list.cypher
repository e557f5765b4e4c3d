// Parameters: network, prefix. Columns: run. Newest first.
MATCH (:RankaggNetwork {name: $network})-[:HAS_RUN]->(r:RankaggRun {prefix: $prefix})
RETURN r {.*, top_ids: null, top_ranks: null, top_scores: null} AS run
ORDER BY r.number DESC
