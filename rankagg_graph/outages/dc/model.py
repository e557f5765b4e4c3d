"""The `dc` outage model: load that cannot be met, and MW over the branches' ratings."""

import logging
from collections.abc import Sequence
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.assets import label
from rankagg_graph.model.edges import totals
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.outages.dc import answers
from rankagg_graph.outages.dc.grid import Grid, missing_data
from rankagg_graph.outages.dc.power_flow import NoSolutionError, PowerFlow, base_case
from rankagg_graph.outages.dc.updates import FailedAssets, in_detail, updated
from rankagg_graph.outages.interface import INTACT, Contingency, Loss, OutageModel
from rankagg_graph.runtime.notices import announce_spread

log = logging.getLogger(__name__)

_LONGEST_EXACT = 120  # core-seconds
_SECONDS_A_STEP, _SECONDS_AN_OUTAGE = 4e-11, 2e-6
_SURELY_SPARSE = 3  # links for each node

_base_cases: WeakKeyDictionary[Network, PowerFlow] = WeakKeyDictionary()


class DcModel(OutageModel):
    """DC power flow, in which each island balances its own generators."""

    name = "dc"
    parts = ("shortfall", "overload")
    options = ("reactance", "rating", "generation")

    def __init__(self, network: Network, *, exact: bool = False) -> None:
        super().__init__(network, exact=exact)
        if cause := self.lacks(network):
            raise InputError(cause)
        self.base = base = _base_case(network)
        self.unit = network.assumptions.unit or "MW"
        self.scope = answers.scope(base)
        self.warnings = answers.warnings(network, base, self.unit)
        self.baseline = float(self._beyond_noise(base.shortfall + base.above_ratings.sum()))
        self._seconds_each = _SECONDS_AN_OUTAGE + _SECONDS_A_STEP * base.steps * base.has_ratings
        self.work = self._seconds_each * len(network.links)

    @classmethod
    def lacks(cls, network: Network) -> str | None:
        if (cause := missing_data(network)) or not network.assumptions.reactance:
            return cause
        has_negatives = (network.link_values(network.assumptions.reactance) < 0).any()
        try:
            if has_negatives or len(network.links) > _SURELY_SPARSE * network.size:
                _base_case(network)
        except InputError as error:
            return str(error)
        return None

    def loss(self, contingency: Contingency) -> Loss:
        found = in_detail(self.base, _failures([contingency]))
        if found is None:
            if (solved := self._solved_again(contingency)) is None:
                return answers.unsolved(self._carried(contingency), self.unit)
            found = solved.shortfall, solved.flow, solved.unserved
        shortfall, flow, unserved = found
        overload = (np.abs(flow) - self.base.limit).clip(0).sum()
        amounts = self._beyond_noise(np.array([shortfall - self.base.shortfall, overload]))
        solution = answers.Solution(contingency, float(amounts[0]), float(amounts[1]), flow, unserved)
        return answers.in_words(self.network, self.base, solution, self.unit)

    def losses(self, contingencies: Sequence[Contingency]) -> pd.DataFrame:
        announce_spread("DC power flows", self._seconds_each * len(contingencies))
        return self._table(self.base, INTACT, _failures(contingencies))

    def single_losses(self, entity: Entity, after: Contingency = INTACT) -> pd.DataFrame:
        assets = np.arange(len(self.network.table(entity)))
        before = self._solved_again(after) if after else self.base
        if before is None:
            return self.losses([after.plus(self.network, entity, [asset]) for asset in assets.tolist()])
        affordable = len(assets) if self.exact else int(_LONGEST_EXACT / self._seconds_each)
        job = f"DC power flows for every {entity}"
        announce_spread(job, self._seconds_each * min(affordable, len(assets)))
        if affordable >= len(assets):
            return self._table(before, after, _each_alone(entity, assets))

        log.warning(
            "%s",
            f"{job} would take too long. Overloads are solved for the {affordable:,} that carry most. The "
            "others have only their shortfall, and are marked estimated. --exact solves all.",
        )
        busiest, others = np.split(np.argsort(-self.loading(entity), kind="stable"), [affordable])
        solved = self._table(before, after, _each_alone(entity, busiest))
        rest = self._table(before, after, _each_alone(entity, others), with_flows=False)
        tables = (
            solved.set_axis(busiest).assign(estimated=False),
            rest.set_axis(others).assign(estimated=True),
        )
        return pd.concat(tables).sort_index()

    def loading(self, entity: Entity) -> Floats:
        grid, size, carried = self.base.grid, self.network.size, np.abs(self.base.flow)
        if entity == "link":
            return np.asarray(carried[: len(self.network.links)])
        at_ends = totals(np.r_[grid.source, grid.target], np.tile(carried, 2), grid.size)
        return np.asarray((at_ends + grid.demand + np.abs(grid.generation))[:size] / 2)

    def _table(
        self, before: PowerFlow, after: Contingency, failures: FailedAssets, *, with_flows: bool = True
    ) -> pd.DataFrame:
        shortfall, overload, redo = updated(before, failures, with_flows=with_flows)
        unsolved = np.zeros(failures.cases, bool)
        for case in np.flatnonzero(redo):
            nodes = failures.bus[failures.case_of_bus == case]
            links = failures.link[failures.case_of_link == case]
            whole = Contingency.of(self.network, [*after.nodes, *nodes], [*after.links, *links])
            if solved := self._solved_again(whole):
                shortfall[case], overload[case] = solved.shortfall, solved.overload
            else:
                shortfall[case], overload[case], unsolved[case] = 0, self._carried(whole), True
        shortfall, overload = self._beyond_noise(np.array([shortfall - self.base.shortfall, overload]))
        columns = {"consequence": shortfall + overload, "shortfall": shortfall, "overload": overload}
        return pd.DataFrame({**columns, "unsolved": unsolved})

    def _solved_again(self, contingency: Contingency) -> PowerFlow | None:
        try:
            return self.base.without(contingency)
        except NoSolutionError:
            return None

    def _carried(self, contingency: Contingency) -> float:
        """The guess for a failure with no solution: all that its links carried has nowhere to go."""
        _, links = contingency.flags(self.network)
        return max(float(self.loading("link")[links].sum()), 2 * self.base.grid.noise)

    def _beyond_noise(self, amounts: Floats | float) -> Floats:
        return np.where(amounts > self.base.grid.noise, amounts, 0.0)


def _base_case(network: Network) -> PowerFlow:
    """`lacks` may have to solve the grid, and the model then takes its work over."""
    if network not in _base_cases:
        try:
            _base_cases[network] = base_case(Grid.of(network))
        except NoSolutionError as error:
            cause = "it is far more densely meshed than any power grid"
            if error.bus is not None:
                cause = f"its positive and negative reactances cancel at {label(network, 'node', error.bus)}"
            raise InputError(f"DC power flow cannot solve {network.origin}: {cause}.") from None
    return _base_cases[network]


def _each_alone(entity: Entity, assets: Ints) -> FailedAssets:
    pairs, none = (np.arange(len(assets)), assets), (assets[:0], assets[:0])
    return (
        FailedAssets(len(assets), *pairs, *none)
        if entity == "node"
        else FailedAssets(len(assets), *none, *pairs)
    )


def _failures(contingencies: Sequence[Contingency]) -> FailedAssets:
    def pairs(sets: list[tuple[int, ...]]) -> tuple[Ints, Ints]:
        cases = np.repeat(np.arange(len(sets)), np.fromiter(map(len, sets), np.int64))
        return cases, np.fromiter(chain.from_iterable(sets), np.int64)

    nodes, links = [each.nodes for each in contingencies], [each.links for each in contingencies]
    return FailedAssets(len(contingencies), *pairs(nodes), *pairs(links))
