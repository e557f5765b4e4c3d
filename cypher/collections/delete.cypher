// Parameters: collection. Columns: none.
MATCH (c:RankaggCollection {name: $collection})
DETACH DELETE c
WITH count(*) AS deleted
MATCH (r:Ranking)
WHERE r.collection = $collection AND r.name IS NOT NULL
DETACH DELETE r
