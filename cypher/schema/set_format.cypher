// Parameters: format. Columns: none.
MERGE (:RankaggStore {format: $format})
