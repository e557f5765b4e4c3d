"""The detours that failures force on trips: for one set of closures, or for every single failure (N-1)."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.edges import Edges
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.scores import SMALLEST_SAMPLE
from rankagg_graph.runtime.cluster import spread_and_merge
from rankagg_graph.runtime.notices import WORTH_A_NOTICE, announce_spread
from rankagg_graph.shortest_paths import _failures
from rankagg_graph.shortest_paths._failures import HARM, STRANDED, Question
from rankagg_graph.shortest_paths._lanes import NARROW
from rankagg_graph.shortest_paths._route_tree import ForwardStar, grow, route_tree_for
from rankagg_graph.shortest_paths.demand import Demand
from rankagg_graph.shortest_paths.routes import Routes
from rankagg_graph.shortest_paths.sampling import LONGEST_EXACT
from rankagg_graph.shortest_paths.trials import Work, clocked

log = logging.getLogger(__name__)

# In seconds of one core. They are fixed, so that the choice of a sample is the same on every machine.
_ROUTING_STEP, _REDUCING_STEP, _LANE_STEP = 20e-9, 15e-9, 4e-9
_TRIAL_ORIGINS = 3
_STEPS_A_WINDOW = 4  # for each arc, about
_ARCS_IN_A_PART = 100_000, 2_000_000  # At least and at most, over all the part's origins.
_PARTS = 16
_BYTES_A_NODE, _BYTES_AN_ARC, _BYTES_A_PAIR = 500, 80, 150
_FAILING = {None: _failures.NO_FAILURE, "link": _failures.LINKS_FAIL, "node": _failures.NODES_FAIL}


@dataclass(frozen=True, eq=False)
class Study:
    """`routes` says what the closures do. `harm` and `stranded` are what each asset's failure adds to that.

    `carried` has the trips on each link, along one shortest route for each pair.
    """

    routes: Routes
    harm: Floats
    stranded: Floats
    carried: Floats
    steps: int

    def __add__(self, other: "Study") -> "Study":
        return Study(*(value + getattr(other, name) for name, value in vars(self).items()))


class Detours:
    """One network's trips, ready for many studies. Threads may share it.

    With `efficiency`, harm is the loss in trips / cost, and no longer trips times delay.
    Work beyond the usual budget is sampled, unless `exact`. `sample` asks for that many searches.
    """

    def __init__(
        self,
        network: Network,
        demand: Demand,
        *,
        no_through: Flags | None = None,
        efficiency: bool = False,
        exact: bool = False,
        sample: int | None = None,
    ) -> None:
        # Where many travel to a few, the searches start from those few and run backwards.
        self._is_backwards = demand.has_fewer_destinations
        self._demand = demand.reversed() if self._is_backwards else demand
        self._ends = network.ends[::-1] if self._is_backwards else network.ends
        self._network, self._exact, self._asked = network, exact, sample
        self._edges = Edges.of(network)
        is_dead_end = np.diff(self._edges.neighbours.indptr) == 1
        self._is_terminal = is_dead_end if no_through is None else is_dead_end | no_through
        self._arcs = self._arcs_from(*self._ends)
        self._origins = np.flatnonzero(self._demand.sent() > 0)
        positive = self._arcs.cost[self._arcs.cost > 0]
        self._shortest = float(positive.min()) if len(positive) else 1.0
        self._nearest = self._shortest / 2 if efficiency else 0.0

    @cached_property
    def sample(self) -> int | None:
        """How many origins, and as many destinations, stand for all in `each_failure`. None if all do."""
        count = self._sample_of(self._routing_seconds if self._is_quick else self._trial.counted)
        return count and count // 2

    @property
    def core_seconds(self) -> float:
        """Of `each_failure`."""
        return self._trial.counted * self._searches

    @cached_property
    def routing_sample(self) -> int | None:
        """How many origins stand for all in `closing`, which is much less work. None if all do."""
        return self._sample_of(self._routing_seconds)

    def closing(self, closed: Flags | None = None) -> Study:
        """Route every trip around the `closed` links."""
        count = self.routing_sample
        announce_spread("Routing the trips", self._routing_seconds * (count or len(self._origins)))
        demand = self._demand.sampled(count, self._nearby_first, 0) if count else self._demand
        return self._study(self._arcs, demand, self._question(self._arcs, None, closed))

    def each_failure(self, entity: Entity, closed: Flags | None = None) -> Study:
        """Fail each node, or each link with its reverse, on top of the `closed` links."""
        if self.sample:
            log.warning(
                "Estimate: detours come from a sample of up to %s origins and as many destinations. "
                "--exact takes all %s.",
                f"{self.sample:,}",
                f"{len(self._origins):,}",
            )
        if not self._is_quick:
            announce_spread(f"Detours around every {entity}", self._trial.clocked * self._searches)
        if self.sample:
            study = self._sampled_study(self.sample, entity, closed)
        else:
            study = self._study(self._arcs, self._demand, self._question(self._arcs, entity, closed))
        if entity == "node":
            return study
        # No origin's routes use both directions of a street, nor does a detour around one take the other.
        reverse = self._network.reverse
        harm, stranded = (
            np.where(reverse < 0, own, own + own[reverse]) for own in (study.harm, study.stranded)
        )
        return replace(study, harm=harm, stranded=stranded)

    def route(self, origin: int, destination: int, closed: Flags | None = None) -> Ints:
        """List the links of a shortest route, which must exist, in the order of travel."""
        arcs, tree, taken = self._arcs, route_tree_for(self._arcs), []
        root, node = (destination, origin) if self._is_backwards else (origin, destination)
        grow(arcs, self._question(arcs, None, closed).cost, root, np.array([node], np.uint32), False, tree)
        while node != root:
            taken.append(tree.via[node])
            node = arcs.tail[taken[-1]]
        return arcs.link[taken if self._is_backwards else taken[::-1]]

    def _sample_of(self, seconds_an_origin: float) -> int | None:
        count = self._asked or max(int(LONGEST_EXACT / seconds_an_origin), SMALLEST_SAMPLE)
        return None if self._exact or count >= len(self._origins) else count

    def _sampled_study(self, count: int, entity: Entity, closed: Flags | None) -> Study:
        """Charge each asset mostly from the far end of a trip (linear scaling).

        Otherwise the streets beside a sampled origin would take the harm of all that it stands for.
        """
        source, target = self._ends
        sides = (self._arcs, self._demand), (self._arcs_from(target, source), self._demand.reversed())
        outward, inward = (
            self._study(
                arcs,
                demand.sampled(count, self._nearby_first, seed),
                self._question(arcs, entity, closed)._replace(margin=self._shortest),
            )
            for seed, (arcs, demand) in enumerate(sides)
        )
        return replace(outward, harm=outward.harm + inward.harm, stranded=outward.stranded + inward.stranded)

    def _study(self, arcs: ForwardStar, demand: Demand, question: Question) -> Study:
        origins, size = np.flatnonzero(demand.sent() > 0), len(arcs.head) + self._network.size
        each = max(int(np.clip(len(origins) * size / _PARTS, *_ARCS_IN_A_PART)) // size, 1)
        parts = np.array_split(origins, max(-(-len(origins) // each), 1))
        pairs = len(parts[0]) * int(np.diff(demand.rows.indptr).max())
        scratch = _BYTES_A_NODE * self._network.size + _BYTES_AN_ARC * len(arcs.head) + _BYTES_A_PAIR * pairs
        work = partial(_study_from, arcs, demand, question, len(self._network.links))
        study = spread_and_merge(work, parts, Study.__add__, label="Detours", bytes_each=scratch)
        return replace(study, routes=study.routes.reversed()) if self._is_backwards else study

    def _question(self, arcs: ForwardStar, entity: Entity | None, closed: Flags | None) -> Question:
        is_closed = np.zeros(len(arcs.link), bool) if closed is None else closed[arcs.link]
        cost = np.where(is_closed, np.inf, arcs.cost)
        return Question(_FAILING[entity], np.flatnonzero(is_closed), cost, self._nearest, 0.0)

    def _arcs_from(self, source: Ints, target: Ints) -> ForwardStar:
        network, link = self._network, self._edges.links
        tail, head = source[link], target[link]
        if not network.assumptions.directed:
            tail, head, link = np.r_[tail, head], np.r_[head, tail], np.r_[link, link]
        order = np.argsort(tail, kind="stable")
        start, link = np.searchsorted(tail[order], np.arange(network.size + 1)), link[order]
        cost = np.ones(len(link)) if network.costs is None else network.costs[link]
        tails, heads = tail[order].astype(np.uint32), head[order].astype(np.uint32)
        return ForwardStar(start.astype(np.uint32), tails, heads, cost, link, self._is_terminal)

    @property
    def _routing_seconds(self) -> float:
        return _ROUTING_STEP * (len(self._arcs.head) + self._network.size)

    @property
    def _searches(self) -> int:
        return 2 * self.sample if self.sample else len(self._origins)

    @property
    def _is_quick(self) -> bool:
        """Even if every route passed every node, so that no trial is needed."""
        steps = _STEPS_A_WINDOW * len(self._arcs.head) * (1 + self._network.size / NARROW)
        return self._seconds(steps) * len(self._origins) < WORTH_A_NOTICE

    @cached_property
    def _trial(self) -> Work:
        """The work for one origin. It grows with the length of the routes, so a few origins are tried."""
        tried = self._origins[:: len(self._origins) // _TRIAL_ORIGINS + 1]
        question, count = self._question(self._arcs, "link", None), max(len(tried), 1)
        study, seconds = clocked(
            partial(_study_from, self._arcs, self._demand, question, len(self._network.links)), tried
        )
        return Work(self._seconds(study.steps / count), seconds / count)

    def _seconds(self, lane_steps: float) -> float:
        return self._routing_seconds + _REDUCING_STEP * len(self._arcs.head) + _LANE_STEP * lane_steps

    @cached_property
    def _nearby_first(self) -> Ints:
        neighbours = sparse.csr_matrix(self._edges.neighbours)
        return reverse_cuthill_mckee(neighbours, symmetric_mode=True).astype(np.int64)


def _study_from(arcs: ForwardStar, demand: Demand, question: Question, links: int, origins: Ints) -> Study:
    trips, search = demand.trips_from(origins), _failures.search_for(arcs, question, links)
    steps = _failures.fail_each(arcs, question, trips, search)
    routes = Routes.of(trips, question.nearest)
    return Study(routes, search.by_asset[HARM], search.by_asset[STRANDED], search.carried, steps)
