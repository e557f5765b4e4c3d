"""The HTTP service and the web map. Replies come from copies of published runs, never from Neo4j."""
