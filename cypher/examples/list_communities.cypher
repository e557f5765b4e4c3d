// The communities of a collection of lists.
// Parameters: collection. Columns: community, size, typical, agreement, first.
MATCH (community:RankaggCommunity {collection: $collection})-[:HAS_CONSENSUS]->(c)
RETURN community.label AS community, community.size AS size, community.typical AS typical,
  community.agreement AS agreement, c.items[..5] AS first
ORDER BY size DESC, community
