// Parameters: collection, items, universe, absent, lists (maps of properties), names (all that stay),
// source. Columns: none.
MERGE (c:RankaggCollection {name: $collection})
SET c.items = $items, c.universe = $universe, c.absent = $absent, c.source = $source
WITH c
CALL () {
  MATCH (r:Ranking)
  WHERE r.collection = $collection AND r.name IS NOT NULL AND NOT r.name IN $names
  DETACH DELETE r
}
UNWIND $lists AS list
MERGE (r:Ranking {collection: $collection, name: list.name})
SET r += list
