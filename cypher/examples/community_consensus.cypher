// What does a community of lists put first?
// Parameters: collection, community, limit. Columns: rank, item, score.
MATCH (:RankaggCommunity {collection: $collection, label: $community})-[:HAS_CONSENSUS]->(c)
UNWIND range(0, size(c.items) - 1) AS i
RETURN c.ranks[i] AS rank, c.items[i] AS item, c.scores[i] AS score
ORDER BY i
LIMIT $limit
