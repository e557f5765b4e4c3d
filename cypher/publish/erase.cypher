// Parameters: network, batch. Columns: deleted.
{{match}} AND {{entity}}.{{stamp}} IS NOT NULL
WITH {{entity}} LIMIT $batch
REMOVE {{properties}}
RETURN count(*) AS deleted
