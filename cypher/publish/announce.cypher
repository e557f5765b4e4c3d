// Parameters: network, prefix, run. Columns: none.
// Marks a publish as under way, so that any later command can finish it. Locks the network.
MATCH (n:RankaggNetwork {name: $network})
SET n.touched = datetime()
MERGE (n)-[:HAS_PREFIX]->(p:RankaggPrefix {name: $prefix})
SET p.publishing = $run
