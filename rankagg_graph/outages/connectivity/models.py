"""Connectivity as an outage model: the demand that is cut off or, with no sources, the pairs."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from rankagg_graph.model.arrays import TIE_TOLERANCE, Flags, Floats
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.wording import amount, counted, percent
from rankagg_graph.outages.connectivity import sentences
from rankagg_graph.outages.connectivity.asset_graph import AssetGraph
from rankagg_graph.outages.connectivity.damage import Damage, LostDemand, LostPairs
from rankagg_graph.outages.connectivity.reachability import Impact, Reachability
from rankagg_graph.outages.interface import INTACT, Contingency, Loss, OutageModel

_SECONDS_A_PART = 2e-7  # for each node and link


class Connectivity(OutageModel):
    """One pass over the network gives the loss of every node and link."""

    name = "connectivity"
    scope = "Only connections were checked: not pressure, power flow, capacity or travel time."

    def __init__(self, network: Network, *, exact: bool = False) -> None:
        super().__init__(network, exact=exact)
        self.work = _SECONDS_A_PART * (network.size + len(network.links))
        self.reachability = Reachability(network)
        self.graph = self.reachability.graph.compact
        self.damage = self.damage_on(self.graph)
        self.baseline = -self.damage.delivered

    @abstractmethod
    def damage_on(self, graph: AssetGraph) -> Damage:
        """Give the loss as a function of that graph's failed vertices, as the searches take it."""

    @abstractmethod
    def own_losses(self, after: Contingency = INTACT) -> Floats:
        """Give the part of each node's further loss that hits no other node."""

    @abstractmethod
    def _verdict(self, impact: Impact) -> tuple[float, str]:
        """Give the consequence, and the headline if that is above 0."""

    def loss(self, contingency: Contingency) -> Loss:
        return self.loss_of(self.reachability.impact(contingency))

    def loss_of(self, impact: Impact) -> Loss:
        consequence, headline = self._verdict(impact)
        return Loss(
            consequence,
            headline if consequence else sentences.without_loss(impact),
            sentences=sentences.who_is_cut_off(self.network, impact),
            details=sentences.cut_off_tables(self.network, impact),
        )

    def single_losses(self, entity: Entity, after: Contingency = INTACT) -> pd.DataFrame:
        so_far, further = self._assess(after)
        return pd.DataFrame({"consequence": so_far + self.graph.on_assets(entity, further)})

    def further_losses(self, entity: Entity, after: Contingency = INTACT) -> Floats:
        """Give what each failure would add to the loss of `after`."""
        return self.graph.on_assets(entity, self._assess(after)[1])

    def single_points(self, entity: Entity, after: Contingency = INTACT) -> Flags:
        """Mark the single points of failure: the assets that would take other nodes with them."""
        own = self.own_losses(after) if entity == "node" else 0.0
        return hits_others(self.further_losses(entity, after), own)

    def loading(self, entity: Entity) -> Floats:
        return self.graph.on_assets(entity, self.damage.ceilings())

    def _assess(self, after: Contingency) -> tuple[float, Floats]:
        return self.damage.assess(self.graph.failed(after)) if after else (0.0, self.damage.alone)


class DemandModel(Connectivity):
    """`demand` is what the nodes stand to lose, if that is not their demand: their customers, say."""

    options = ("one_direction",)

    def __init__(self, network: Network, *, exact: bool = False, demand: Floats | None = None) -> None:
        self.demand = network.demand if demand is None else demand
        self.unit = network.assumptions.unit or ""
        super().__init__(network, exact=exact)

    @classmethod
    def lacks(cls, network: Network) -> str | None:
        if network.supply.any():
            return None
        return (
            f"{network.origin} has no sources. Give --nodes a table with a supply column, "
            "or name the property with --supply."
        )

    def damage_on(self, graph: AssetGraph) -> Damage:
        return LostDemand(graph, graph.vertex_of_node[self.reachability.sources], self.demand)

    def own_losses(self, after: Contingency = INTACT) -> Floats:
        return self.demand * self.reachability.served(after)

    def _verdict(self, impact: Impact) -> tuple[float, str]:
        lost = float(self.demand[impact.lost].sum())
        figure = amount(lost, self.unit) if self.unit else f"a demand of {amount(lost)} is"
        return lost, f"{figure} cut off, {percent(lost and lost / self.demand.sum())} of all demand"


class PairsModel(Connectivity):
    unit = "pairs"

    def __init__(self, network: Network, *, exact: bool = False) -> None:
        super().__init__(network, exact=exact)
        if network.is_one_way.any():
            self.scope += " The count of pairs ignores direction."

    @classmethod
    def lacks(cls, network: Network) -> None:
        return None

    def damage_on(self, graph: AssetGraph) -> Damage:
        return LostPairs(graph)

    def own_losses(self, after: Contingency = INTACT) -> Floats:
        pieces = self.reachability.pieces(after)
        return np.where(pieces < 0, 0.0, np.bincount(pieces + 1)[pieces + 1] - 1)

    def _verdict(self, impact: Impact) -> tuple[float, str]:
        return impact.pairs_lost, f"{counted(impact.pairs_lost, 'pair')} of nodes separated"


def hits_others(losses: Floats, own: Floats | float) -> Flags:
    return losses > own * (1 + TIE_TOLERANCE)


def connectivity_of(network: Network) -> Connectivity:
    return (PairsModel if DemandModel.lacks(network) else DemandModel)(network)
