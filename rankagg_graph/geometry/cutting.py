"""Cutting many lines at once."""

import numpy as np
import shapely

from rankagg_graph.geometry.shapes import Shapes
from rankagg_graph.model.arrays import Floats, Ints


def cut_lines(lines: Shapes, cut_line: Ints, offset: Floats) -> tuple[Shapes, Ints]:
    """The pieces, in order along each line, and the line that each comes from.

    Line `cut_line[i]` is cut at `offset[i]` map units from its start.
    """
    parent = np.repeat(np.arange(len(lines)), 1 + np.bincount(cut_line, minlength=len(lines)))
    pieces = lines[parent]
    if not len(cut_line):
        return pieces, parent
    affected = np.unique(cut_line)
    vertices, line = shapely.get_coordinates(lines[affected], return_index=True)
    first = np.diff(line, prepend=-1) > 0
    steps = np.linalg.norm(np.diff(vertices, axis=0, prepend=vertices[:1]), axis=1)
    travelled = np.cumsum(np.where(first, 0, steps))
    along = travelled - travelled[first][line]
    along[first], along[np.roll(first, -1)] = -np.inf, np.inf

    # A cut is two vertices: one ends a piece and the other starts the next.
    cuts = shapely.get_coordinates(shapely.line_interpolate_point(lines[cut_line], offset))
    order = np.lexsort((np.append(along, offset.repeat(2)), np.append(affected[line], cut_line.repeat(2))))
    points = np.vstack([vertices, cuts.repeat(2, axis=0)])[order]
    starts = np.append(first, np.tile([False, True], len(cuts)))[order]
    pieces[np.isin(parent, affected)] = shapely.linestrings(points, indices=np.cumsum(starts) - 1)
    return pieces, parent
