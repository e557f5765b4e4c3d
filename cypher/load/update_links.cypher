// Parameters: network, positions (by link id), sources and targets (node ids), columns. Columns: kept.
// A link that is not in the file, whose ends have changed, or that repeats an id, is deleted.
MATCH (a:Asset)-[l:LINK]->(b:Asset)
WHERE a.network = $network AND a.id IS NOT NULL AND b.network = $network
WITH l, a, b, $positions[toString(l.id)] AS i
WITH CASE WHEN $sources[i] = a.id AND $targets[i] = b.id THEN i END AS i, collect(l) AS links
FOREACH (stale IN CASE WHEN i IS NULL THEN links ELSE tail(links) END | DELETE stale)
WITH i, head(links) AS l
WHERE i IS NOT NULL
SET {{assignments}}
RETURN collect(i) AS kept
