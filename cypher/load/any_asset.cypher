// Parameters: network. Columns: found.
RETURN EXISTS { MATCH (a:Asset) WHERE a.network = $network AND a.id IS NOT NULL } AS found
