// Parameters: network, batch. Columns: deleted.
MATCH (a:Asset)
WHERE a.network = $network AND a.id IS NOT NULL
WITH a LIMIT $batch
DETACH DELETE a
RETURN count(*) AS deleted
