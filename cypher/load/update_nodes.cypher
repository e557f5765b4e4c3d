// Parameters: network, positions (by node id), columns. Columns: kept.
// A node that is not in the file is deleted.
MATCH (a:Asset)
WHERE a.network = $network AND a.id IS NOT NULL
WITH a, CASE WHEN a.id IS :: STRING THEN $positions[a.id] END AS i
FOREACH (stale IN CASE WHEN i IS NULL THEN [a] ELSE [] END | DETACH DELETE stale)
WITH a, i
WHERE i IS NOT NULL
SET {{assignments}}
RETURN collect(i) AS kept
