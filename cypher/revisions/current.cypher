// Parameters: name. Columns: revision.
MATCH (n:{{label}} {name: $name})
RETURN n.revision AS revision
