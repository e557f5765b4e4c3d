// Parameters: network, definition. Columns: none.
MERGE (n:RankaggNetwork {name: $network})
SET n.definition = $definition, n.defined = datetime(), n.dropping = null
