// Parameters: none. Columns: network.
MATCH (n:RankaggNetwork)-[:HAS_PREFIX]->(p:RankaggPrefix)
WHERE p.publishing IS NOT NULL AND n.dropping IS NULL
RETURN DISTINCT n.name AS network
