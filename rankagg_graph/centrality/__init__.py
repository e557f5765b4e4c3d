"""Centrality measures of nodes and links. Mathematics only: no files, no database."""
