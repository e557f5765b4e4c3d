// Parameters: network. Columns: source.
MATCH (n:RankaggNetwork {name: $network})
WHERE n.source_defined = n.defined
RETURN n.source AS source
