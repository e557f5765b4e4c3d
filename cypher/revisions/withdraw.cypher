// Parameters: name. Columns: none.
MATCH (n:{{label}} {name: $name})
REMOVE n.revision
