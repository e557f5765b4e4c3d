// The most critical nodes, from their published properties.
// Parameters: network, limit. Columns: rank, id, name, score.
MATCH (a:Asset {network: $network})
WHERE a.rankagg_rank <= $limit
RETURN a.rankagg_rank AS rank, a.id AS id, a.name AS name, a.rankagg_score AS score
ORDER BY rank, id
