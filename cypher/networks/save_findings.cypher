// Parameters: network, parquet. Columns: none.
MATCH (n:RankaggNetwork {name: $network})
MERGE (n)-[:HAS_TABLE]->(t:RankaggTable {name: 'findings'})
SET t.parquet = $parquet
