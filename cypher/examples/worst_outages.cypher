// The nodes whose failure cuts off the most demand.
// Parameters: network, limit. Columns: id, name, demand_lost, rank.
MATCH (a:Asset {network: $network})
WHERE a.rankagg_demand_lost > 0
RETURN a.id AS id, a.name AS name, a.rankagg_demand_lost AS demand_lost, a.rankagg_rank AS rank
ORDER BY demand_lost DESC, id
LIMIT $limit
