// Parameters: network, prefix. Columns: none.
// Moves the published run to the end of the earlier ones, and forgets those that were deleted.
MATCH (:RankaggNetwork {name: $network})-[:HAS_PREFIX]->(p:RankaggPrefix {name: $prefix})
WHERE p.published IS NOT NULL
SET p.earlier = [run IN coalesce(p.earlier, [])
  WHERE run <> p.published AND EXISTS { (:RankaggRun {id: run}) }] + p.published
