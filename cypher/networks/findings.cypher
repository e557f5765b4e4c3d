// Parameters: network. Columns: parquet.
MATCH (:RankaggNetwork {name: $network})-[:HAS_TABLE]->(t:RankaggTable {name: 'findings'})
RETURN t.parquet AS parquet
