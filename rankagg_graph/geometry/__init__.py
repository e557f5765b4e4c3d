"""Coordinates, and drawn lines as a network."""
