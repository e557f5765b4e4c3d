// The most critical node of each community.
// Parameters: network, limit. Columns: community, nodes, id, rank.
MATCH (a:Asset {network: $network})
WHERE a.rankagg_rank IS NOT NULL
WITH a ORDER BY a.rankagg_rank, a.id
WITH a.rankagg_community AS community, count(*) AS nodes, head(collect(a)) AS leader
RETURN community, nodes, leader.id AS id, leader.rankagg_rank AS rank
ORDER BY rank
LIMIT $limit
