// Which lists are like this one?
// Parameters: collection, list, limit. Columns: list, distance, community.
MATCH (r:Ranking {collection: $collection, name: toString($list)})-[s:SIMILAR_TO]-(other)
RETURN other.name AS list, s.distance AS distance, other.rankagg_community AS community
ORDER BY distance, list
LIMIT $limit
