// The most critical nodes within some metres of a place.
// Parameters: network, longitude, latitude, metres, limit. Columns: rank, id, metres.
MATCH (a:Asset {network: $network})
WITH a, point.distance(a.location, point({longitude: $longitude, latitude: $latitude})) AS metres
WHERE metres <= $metres AND a.rankagg_rank IS NOT NULL
RETURN a.rankagg_rank AS rank, a.id AS id, round(metres) AS metres
ORDER BY rank, id
LIMIT $limit
