"""The data that the layers hand to each other, as frozen dataclasses."""
