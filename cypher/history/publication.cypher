// Parameters: network, prefix. Columns: published, earlier, reported, keep.
MATCH (:RankaggNetwork {name: $network})-[:HAS_PREFIX]->(p:RankaggPrefix {name: $prefix})
RETURN p.published AS published, coalesce(p.earlier, []) AS earlier, p.reported AS reported, p.keep AS keep
