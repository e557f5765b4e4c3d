// Parameters: network, run (its properties), tables (maps of name and parquet). Columns: none.
MATCH (n:RankaggNetwork {name: $network})
CREATE (n)-[:HAS_RUN]->(r:RankaggRun)
SET r = $run, r.number = coalesce(n.runs, 0) + 1
SET n.runs = r.number
FOREACH (table IN $tables |
  CREATE (r)-[:HAS_TABLE]->(:RankaggTable {name: table.name, parquet: table.parquet})
)
