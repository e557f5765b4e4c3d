// Parameters: network, prefix, run, is_main. Columns: none.
// Each pointer is one property, which a reader sees either before or after. A swap of
// relationships could be seen half done.
MATCH (n:RankaggNetwork {name: $network})
MERGE (n)-[:HAS_PREFIX]->(p:RankaggPrefix {name: $prefix})
SET p.published = $run, p.publishing = null, n.published = CASE WHEN $is_main THEN $run ELSE n.published END
