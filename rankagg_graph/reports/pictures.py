"""Figures as files."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_KINDS = ("png", "svg", "pdf")


def rendered(figure: "Figure", kind: str = "png") -> bytes:
    """The bytes of a PNG, SVG or PDF file."""
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=150)
    return file.getvalue()
