"""A Neo4j Community server that rankagg-graph downloads and runs as a separate process."""
