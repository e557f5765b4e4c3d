"""All that speaks to Neo4j. The statements are in `cypher/`."""
