"""Unattended ranking: a TOML file of jobs, run once or on their schedules."""
