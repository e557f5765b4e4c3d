// Parameters: name. Columns: revision.
// Takes the node's write lock, and so waits for a commit that is under way, even a killed writer's.
MATCH (n:{{label}} {name: $name})
SET n.revision = coalesce(n.revision, randomUUID())
RETURN n.revision AS revision
