// Parameters: none. Columns: format.
MATCH (store:RankaggStore)
RETURN store.format AS format
