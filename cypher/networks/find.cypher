// Parameters: network, or null for all. Columns: name, definition, dropping.
MATCH (n:RankaggNetwork)
WHERE $network IS NULL OR n.name = $network
RETURN n.name AS name, n.definition AS definition, coalesce(n.dropping, false) AS dropping
ORDER BY name
