// Parameters: network, prefix, notes (a map of properties). Columns: none.
MATCH (:RankaggNetwork {name: $network})-[:HAS_PREFIX]->(p:RankaggPrefix {name: $prefix})
SET p += $notes
