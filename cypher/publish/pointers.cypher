// Parameters: network. Columns: prefix, published, publishing.
MATCH (:RankaggNetwork {name: $network})-[:HAS_PREFIX]->(p:RankaggPrefix)
RETURN p.name AS prefix, p.published AS published, p.publishing AS publishing
