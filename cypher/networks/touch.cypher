// Parameters: network. Columns: none.
// Takes the network's write lock, and so waits for a killed writer's last commit.
MATCH (n:RankaggNetwork {name: $network})
SET n.touched = datetime()
