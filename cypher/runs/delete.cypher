// Parameters: network, runs. Columns: none.
MATCH (n:RankaggNetwork {name: $network})
SET n.touched = datetime()
WITH n
MATCH (r:RankaggRun)-[:HAS_TABLE]->(t:RankaggTable)
WHERE r.id IN $runs
DETACH DELETE t, r
