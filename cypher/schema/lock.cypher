// Parameters: name. Columns: none.
// Never committed: the unique constraint makes a second holder wait until this transaction ends.
MERGE (:RankaggLock {name: $name})
