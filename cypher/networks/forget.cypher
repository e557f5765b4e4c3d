// Parameters: network. Columns: none.
MATCH (n:RankaggNetwork {name: $network})
OPTIONAL MATCH (n)-[:HAS_RUN|HAS_PREFIX|HAS_TABLE*1..2]->(part)
DETACH DELETE part, n
