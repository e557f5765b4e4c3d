// Parameters: network, run. Columns: run.
MATCH (r:RankaggRun {id: $run, network: $network})
RETURN r {.*, top_ids: null, top_ranks: null, top_scores: null} AS run
