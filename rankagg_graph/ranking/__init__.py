"""Merging rankings into one."""
