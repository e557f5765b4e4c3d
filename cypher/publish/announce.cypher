// Parameters: network, prefix, run. Columns: none.
// Marks a publish as under way, so that any later command can finish it.
MATCH (n:RankaggNetwork {name: $network})
MERGE (n)-[:HAS_PREFIX]->(p:RankaggPrefix {name: $prefix})
SET p.publishing = $run
