// Parameters: collection. Columns: none.
MATCH (c:RankaggCollection {name: $collection})
CALL (c) {
  MATCH (c)-[:HAS_RUN]->(run:RankaggNetselRun)
  OPTIONAL MATCH (run)-[:FOUND]->(community:RankaggCommunity)
  OPTIONAL MATCH (community)-[:HAS_CONSENSUS]->(consensus:RankaggConsensus)
  DETACH DELETE consensus, community, run
}
CALL () {
  MATCH (r:Ranking)-[similar:SIMILAR_TO]->()
  WHERE r.collection = $collection AND r.name IS NOT NULL AND similar.rankagg_run IS NOT NULL
  DELETE similar
}
