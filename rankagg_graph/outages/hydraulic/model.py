"""The hydraulic outage model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from rankagg_graph.epanet.inventory import READING_DEADLINE, read_inventory
from rankagg_graph.epanet.preparation import Setup
from rankagg_graph.epanet.process import in_child
from rankagg_graph.epanet.shortage import ShortageTotals
from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats
from rankagg_graph.model.assumptions import Assumptions
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.wording import amount, counted
from rankagg_graph.outages.hydraulic.answers import PARTS, HydraulicAnswers
from rankagg_graph.outages.hydraulic.closures import DAY, Closures
from rankagg_graph.outages.hydraulic.graph_edits import GraphEdits
from rankagg_graph.outages.hydraulic.layout import Links
from rankagg_graph.outages.hydraulic.screening import screened
from rankagg_graph.outages.interface import INTACT, Contingency, Loss, OutageModel
from rankagg_graph.runtime.notices import announce_spread

BUDGET = 120.0
"""The core-seconds of simulation that one table of losses may take, unless it is to be exact."""
_USUAL_HOURS, _MOST_HOURS = 24.0, 744


class HydraulicModel(OutageModel):
    """A failure shuts links in the network's EPANET model, and costs the demand that then goes unserved."""

    name = "hydraulic"
    parts = PARTS
    options = ("outage_hours", "required_pressure")

    def __init__(self, network: Network, *, exact: bool = False) -> None:
        super().__init__(network, exact=exact)
        given, text = network.assumptions, network.attachments["epanet"]
        self._hours = hours = _USUAL_HOURS if given.outage_hours is None else given.outage_hours
        if hours > _MOST_HOURS:
            raise InputError(f"--outage-hours is {hours:g}. Give at most {_MOST_HOURS}, which is 31 days.")
        file = in_child(partial(read_inventory, text), deadline=READING_DEADLINE)
        self.unit = file.flow_unit
        if given.unit not in (None, self.unit):
            raise InputError(
                f"--unit is {given.unit}, but the model's flows are in {self.unit}. Leave it out."
            )

        self._graph = graph = GraphEdits(network, file)
        setup = Setup(text, graph.edits, graph.wells, given.required_pressure, math.ceil(3600 * hours) or DAY)
        customers = graph.in_model(network.customers) if given.customers else None
        whole_run = Closures(setup, graph.link_count, customers, graph.in_model(network.is_critical) > 0)
        self._closures = closures = whole_run if hours else whole_run.at_peak
        positions = graph.in_model(np.arange(network.size)).astype(np.int64)
        self._answers = HydraulicAnswers(network, closures, positions)

        self.failure = f"shut for {amount(hours)} h" if hours else "shut at the peak hour"
        self.baseline, self.scope = closures.baseline, self._answers.scope()
        self.warnings = (*self._answers.faults_when_intact(), *graph.notes)
        self.work = min(len(network.links) * closures.seconds_each, math.inf if exact else BUDGET)

    @property
    def assumptions(self) -> Assumptions:
        return replace(super().assumptions, outage_hours=self._hours)

    @classmethod
    def lacks(cls, network: Network) -> str | None:
        assumptions = network.assumptions
        if "epanet" not in network.attachments:
            return f"{network.origin} has no EPANET model to simulate. Give an .inp file that EPANET can run."
        if assumptions.directed:
            return "In a simulation, water flows either way along a pipe. Leave out --directed."
        if (assumptions.supply, assumptions.demand) != ("supply", "demand"):
            return "A simulation takes the model's own sources and demands. Leave out --supply and --demand."
        if not (network.node_values("demand") > 0).any():
            return f"No junction of {network.origin} has a demand. Give them their demands."
        return None

    def loss(self, contingency: Contingency) -> Loss:
        return self._answers.loss(self._closures.shortage(self._shut(contingency.nodes, contingency.links)))

    def losses(self, contingencies: Sequence[Contingency]) -> pd.DataFrame:
        return self._table([self._shut(each.nodes, each.links) for each in contingencies])

    def single_losses(self, entity: Entity, after: Contingency = INTACT) -> pd.DataFrame:
        assets = range(len(self.network.table(entity)))
        if entity == "node":
            return self._table([self._shut((*after.nodes, node), after.links) for node in assets])
        return self._table([self._shut(after.nodes, (*after.links, link)) for link in assets])

    def loading(self, entity: Entity) -> Floats:
        places = self._graph.link_places
        flows = np.where(places >= 0, self._closures.intact.flows[places], 0.0)
        if entity == "link":
            return flows
        crossing = np.bincount(np.concatenate(self.network.ends), np.tile(flows, 2), self.network.size)
        return np.asarray((crossing + self.network.demand) / 2)

    def _table(self, rows: Sequence[Links]) -> pd.DataFrame:
        """The choice of what to simulate ignores earlier runs, so that no answer depends on their order."""
        closures = self._closures
        totals, waiting = closures.settled_totals(sorted(set(rows)))
        seconds, estimates = len(waiting) * closures.seconds_each, dict[Links, ShortageTotals]()
        if self.exact or seconds <= BUDGET:
            announce_spread(f"Simulating {counted(len(waiting), 'closure')}", seconds)
        else:
            job = f"Simulating the likeliest of {counted(len(waiting), 'closure')}"
            announce_spread(job, BUDGET, "The rest are estimated; --exact simulates all.")
            waiting, estimates = screened(closures, waiting, BUDGET)
        totals |= closures.simulated_totals(waiting, "Simulating closures")
        answers = estimates | totals
        table = pd.DataFrame([answers[each] for each in rows], columns=ShortageTotals._fields)
        estimated = np.array([each not in totals for each in rows], bool)
        table = table.assign(consequence=table["shortfall"], estimated=estimated)
        return table[["consequence", *self.parts, "estimated", "unsolved"]]

    def _shut(self, nodes: Iterable[int], links: Iterable[int]) -> Links:
        places = [self._graph.link_places[link] for link in links]
        places += [place for node in nodes for place in self._links_at[node]]
        return self._closures.layout.simplified(place for place in places if place >= 0)

    @cached_property
    def _links_at(self) -> list[list[int]]:
        links_at: list[list[int]] = [[] for _ in range(self.network.size)]
        for end in self.network.ends:
            for node, place in zip(end.tolist(), self._graph.link_places.tolist(), strict=True):
                links_at[node].append(place)
        return links_at
