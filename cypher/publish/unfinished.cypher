// Parameters: none. Columns: network.
MATCH (n:RankaggNetwork)
WHERE n.dropping OR EXISTS { (n)-[:HAS_PREFIX]->(p) WHERE p.publishing IS NOT NULL }
RETURN n.name AS network
