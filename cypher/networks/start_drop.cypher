// Parameters: network. Columns: none.
MATCH (n:RankaggNetwork {name: $network})
SET n.dropping = true
