// Parameters: run, name. Columns: parquet.
MATCH (:RankaggRun {id: $run})-[:HAS_TABLE]->(t:RankaggTable {name: $name})
RETURN t.parquet AS parquet
