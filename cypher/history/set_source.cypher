// Parameters: network, source. Columns: none.
// Every load renews `defined`, and so makes this record void.
MATCH (n:RankaggNetwork {name: $network})
SET n.source = $source, n.source_defined = n.defined
