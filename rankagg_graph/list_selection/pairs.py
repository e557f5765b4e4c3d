"""How each two lists order the pairs of items, counted block by block by the fastest method that applies."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rankagg_graph.list_selection import _bits, _inversions
from rankagg_graph.list_selection._vectors import TILE, WORDS
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.lists import RankedLists
from rankagg_graph.runtime.cluster import spread_into
from rankagg_graph.runtime.memory import require_memory
from rankagg_graph.runtime.parallel import in_threads

_LONGEST_PACKED = 2500  # Bits grow with the square of the length; beyond this, walking the lists wins.
_MOST_PACKED_BYTES = 2**30
_STRIP = 32
_STEPS_A_TASK = 20_000_000


@dataclass(frozen=True)
class PairCounts:
    """Counts of item pairs, for a block of lists against another. The arrays broadcast to the block.

    `lopsided` pairs are tied in exactly one of the two lists, and `surplus` is agreeing minus opposed pairs.
    Incomplete lists also give the number of items that both hold, and the surplus among those alone.
    """

    pairs: Ints | int
    opposed: Ints
    lopsided: Ints | int
    row_untied: Ints | int
    column_untied: Ints | int
    shared: tuple[Ints, Ints] | None = None

    @property
    def surplus(self) -> Ints:
        return np.subtract((self.row_untied + self.column_untied - self.lopsided) // 2, 2 * self.opposed)

    def mismatch_share(self, penalty: float) -> Floats:
        """NaN for two lists with no pair in common."""
        with np.errstate(invalid="ignore"):
            return np.divide(self.opposed + penalty * self.lopsided, self.pairs)

    def tau(self) -> Floats:
        """Kendall's tau-b, or 0 where a list ties everything."""
        scale = np.sqrt(np.multiply(self.row_untied, self.column_untied, dtype=np.float64))
        tau: Floats = self.surplus / np.maximum(scale, 1)
        return tau


Counting = Callable[[slice, slice], PairCounts]


def for_each_block(lists: RankedLists, use: Callable[[slice, slice, PairCounts], None]) -> None:
    """Call `use(rows, columns, counts)`, from several threads, on blocks that cover the lower triangle."""
    size = lists.universe
    packed_bytes = 3 * len(lists) * size * (size + 64) // 16
    packs = lists.complete and size <= _LONGEST_PACKED and packed_bytes <= _MOST_PACKED_BYTES
    count = _by_bits(lists) if packs else _by_walking(lists)
    steps = size * size // 2048 + 1 if packs else int(lists.lengths.mean())
    height = TILE * int(np.clip(len(lists) // (12 * TILE), 1, _STRIP // TILE))
    if not packs and steps > 1000:
        height = 1  # A strip also compares its own lists twice, which is dear for long ones.
    width = TILE * int(np.clip(_STEPS_A_TASK // (steps * height * TILE), 1, 512))
    blocks = [
        (slice(row, stop), slice(column, min(column + width, stop)))
        for row in reversed(range(0, len(lists), height))
        for stop in [min(row + height, len(lists))]
        for column in range(0, stop, width)
    ]
    spread_into(
        lambda block, counts: use(*block, counts),
        lambda block: count(*block),
        blocks,
        label="Comparing lists",
    )


def untied_pairs(lists: RankedLists) -> Ints:
    """How many pairs each list orders, with its absent items tied below the rest."""
    firsts, sizes = _ties(lists)
    tied = np.add.reduceat(_pairs(sizes), np.searchsorted(firsts, lists.starts[:-1]))
    untied: Ints = _pairs(lists.lengths) - tied + lists.lengths * (lists.universe - lists.lengths)
    return untied


def _pairs(count: Ints) -> Ints:
    return count * (count - 1) // 2


def _ties(lists: RankedLists) -> tuple[Ints, Ints]:
    """The first entry and the size of each run of equal ranks."""
    opens = np.append(True, lists.ranks[1:] != lists.ranks[:-1])
    opens[lists.starts[:-1]] = True
    firsts = np.flatnonzero(opens)
    return firsts, np.diff(firsts, append=len(opens))


def _has_ties(lists: RankedLists) -> bool:
    return bool((np.diff(lists.ranks.reshape(len(lists), -1)) == 0).any())


def _shape(rows: slice, columns: slice) -> tuple[int, int]:
    return rows.stop - rows.start, columns.stop - columns.start


def _by_bits(lists: RankedLists) -> Counting:
    """Ties are broken both ways, in two planes of bits, and a third plane marks them.

    An opposed pair differs in both of the two. A lopsided pair differs in one, and in the third.
    """
    size, tied = lists.universe, _has_ties(lists)
    pairs = size * (size - 1) // 2
    offsets = np.append(0, np.cumsum(np.arange(size) // 64 + 1))
    shape = 3 if tied else 1, -(-len(lists) // TILE) * TILE, -(-int(offsets[-1]) // WORDS) * WORDS
    require_memory(8 * np.prod(shape, dtype=float), f"Comparing {len(lists):,} lists")
    # Start on a cache line, or every vector that is loaded straddles two.
    spare = np.zeros(np.prod(shape) + WORDS, np.uint64)
    planes = spare[-spare.ctypes.data // 8 % WORDS :][: np.prod(shape)].reshape(shape)
    item_ids, ranks = lists.item_ids.reshape(-1, size), lists.ranks.reshape(-1, size)
    untied = np.full(shape[1], pairs)

    def pack(first: int) -> None:
        part = slice(first, first + _STRIP)
        _bits.pack(item_ids[part], ranks[part], offsets, False, planes[0, part])
        if tied:
            _bits.pack(item_ids[part], ranks[part], offsets, True, planes[1, part])
            np.bitwise_xor(planes[0, part], planes[1, part], out=planes[2, part])
            untied[part] -= np.bitwise_count(planes[2, part]).sum(axis=1, dtype=np.int64)

    list(in_threads(pack, range(0, len(lists), _STRIP), label="Packing lists"))

    def count(rows: slice, columns: slice) -> PairCounts:
        height, width = _shape(rows, columns)
        totals = np.zeros((len(planes), height + -height % TILE, width + -width % TILE), np.int64)
        for plane, total in zip(planes, totals, strict=True):
            _bits.add_differences(plane, rows.start, columns.start, total)
        differing = totals[:, :height, :width]
        if not tied:
            return PairCounts(pairs, differing[0], 0, pairs, pairs)
        opposed = (differing[0] + differing[1] - differing[2]) >> 1
        return PairCounts(pairs, opposed, differing[2], untied[rows, None], untied[columns])

    return count


def _by_walking(lists: RankedLists) -> Counting:
    size, item_ids = lists.universe, lists.item_ids.astype(np.int32)
    pairs = size * (size - 1) // 2
    levels = _inversions.tree_levels(int(lists.lengths.max()))

    def count_strict(rows: slice, columns: slice) -> PairCounts:
        opposed = np.empty(_shape(rows, columns), np.int64)
        _inversions.count_strict(item_ids.reshape(-1, size), rows.start, columns.start, levels, opposed)
        return PairCounts(pairs, opposed, 0, pairs, pairs)

    if lists.complete and not _has_ties(lists):
        return count_strict
    firsts, sizes = _ties(lists)
    better = firsts - lists.starts[lists.list_ids[firsts]]
    above, through = (np.repeat(places.astype(np.int32), sizes) for places in (better, better + sizes))
    untied = untied_pairs(lists)

    def count(rows: slice, columns: slice) -> PairCounts:
        fields = np.empty((_inversions.FIELDS, *_shape(rows, columns)), np.int64)
        _inversions.count_shared(
            lists.starts,
            item_ids,
            above,
            through,
            len(lists.items),
            rows.start,
            columns.start,
            levels,
            fields,
        )
        shared, agreeing, opposed, row_ties, column_ties, higher, lower = fields
        among = _pairs(shared)
        ordered = 2 * among - row_ties - column_ties
        overlap = shared, agreeing - opposed
        if lists.absent == "unassessed":
            lopsided = ordered - 2 * (agreeing + opposed)
            return PairCounts(among, opposed, lopsided, among - row_ties, among - column_ties, overlap)
        # A shared item beats whatever a list leaves out, and each list prefers its own to the other's.
        row_only, column_only = lists.lengths[rows, None] - shared, lists.lengths[columns] - shared
        agreeing = agreeing + lower - ordered + shared * (size - shared - row_only - column_only)
        opposed = opposed + higher - ordered + row_only * column_only
        lopsided = untied[rows, None] + untied[columns] - 2 * (agreeing + opposed)
        return PairCounts(pairs, opposed, lopsided, untied[rows, None], untied[columns], overlap)

    return count
