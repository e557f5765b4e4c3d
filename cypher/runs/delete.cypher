// Parameters: runs. Columns: none.
MATCH (r:RankaggRun)-[:HAS_TABLE]->(t:RankaggTable)
WHERE r.id IN $runs
DETACH DELETE t, r
