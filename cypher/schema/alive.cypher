// Parameters: none. Columns: alive.
RETURN true AS alive
