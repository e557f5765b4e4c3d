"""Which of some candidate links to build first."""

import heapq
from dataclasses import replace

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats
from rankagg_graph.model.network import ENTITIES, Entity, Network
from rankagg_graph.outages.interface import OutageModel
from rankagg_graph.outages.registry import outage_model
from rankagg_graph.outages.scenario import NewLink, Scenario, with_links
from rankagg_graph.runtime.notices import announce_spread

MOST_CANDIDATES = 1_000
_DIGITS = 10  # Benefits that agree this far are tied, and then keep the order of their rows.
_MOST_WORK = 120  # core-seconds
_FEWEST_FAILURES = 20


def by_value_for_money(
    scenario: Scenario, model: OutageModel, candidates: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """Order the candidates (`source`, `target`, `price`) as they should be built, with any notes on that.

    A benefit is the fall in the loss from one failure, as a mean over every working node and link, weighted
    by failure rate where there is one. `benefit` assumes that the rows above are built, so two cures for one
    weakness do not both come first; `benefit_alone` assumes that none is.
    """
    if len(candidates) > MOST_CANDIDATES:
        raise InputError(f"There are {len(candidates):,} candidates. Give at most {MOST_CANDIDATES:,}.")
    prices, trial = candidates["price"].to_numpy(np.float64), _BuildTrial(scenario, model, candidates)

    def offer(candidate: int) -> tuple[float, int, float, int]:
        benefit = so_far - trial.mean_loss([*built, candidate])
        benefit = benefit if abs(benefit) > 1e-12 * abs(so_far) else 0.0
        return -float(f"{benefit / prices[candidate]:.{_DIGITS}g}"), candidate, benefit, len(built)

    built: list[int] = []
    so_far, benefits = trial.mean_loss(built), []
    offers = [offer(candidate) for candidate in range(len(candidates))]
    alone = np.array([benefit for _, _, benefit, _ in offers])
    # Building one link seldom raises another's benefit, so only the leader needs a fresh look.
    heapq.heapify(offers)
    while offers:
        _, candidate, benefit, built_then = heapq.heappop(offers)
        if built_then < len(built):
            heapq.heappush(offers, offer(candidate))
            continue
        built.append(candidate)
        benefits.append(benefit)
        so_far -= benefit

    ordered = candidates.iloc[built].reset_index(drop=True)
    ordered = ordered.assign(
        benefit=benefits, benefit_per_price=benefits / prices[built], benefit_alone=alone[built]
    )
    return ordered, trial.notes


class _BuildTrial:
    """Fails the scenario's working assets one by one, with some of the candidates built."""

    def __init__(self, scenario: Scenario, model: OutageModel, candidates: pd.DataFrame) -> None:
        network = replace(scenario.rebuilt, assumptions=model.assumptions)
        self._scenario, self._exact = scenario, model.exact
        self._all_built, self._ids = with_links(network, _new_links(network, candidates))
        self._likelihoods = _likelihoods(scenario)
        self._shortlist: dict[Entity, list[int]] | None = None
        self.notes: list[str] = []

        work = 2 * len(ENTITIES) * len(candidates) * model.work
        if work > _MOST_WORK and not model.exact and model.name != "connectivity":
            self._shortlist = {entity: self._worst(model, entity, _MOST_WORK / work) for entity in ENTITIES}
            count = sum(map(len, self._shortlist.values()))
            self.notes.append(f"Benefits count the {count:,} worst failures only. --exact counts them all.")
        else:
            announce_spread("Trying the candidates", work)

    def mean_loss(self, built: list[int]) -> float:
        unbuilt = sorted({*self._ids} - {self._ids[candidate] for candidate in built})
        network = replace(self._all_built, links=self._all_built.links.drop(index=unbuilt))
        model = outage_model(network, exact=self._exact)
        places = {
            "node": np.arange(network.size),
            "link": network.links.index.get_indexer(self._scenario.rebuilt.links.index),
        }
        failed = self._scenario.contingency
        after, mean = failed.of(network, failed.nodes, places["link"][list(failed.links)]), model.baseline
        for entity, likelihood in self._likelihoods.items():
            if self._shortlist is None:
                table, tried = model.single_losses(entity, after).iloc[places[entity]], likelihood
            else:
                assets = self._shortlist[entity]
                table = model.losses(
                    [after.plus(network, entity, [place]) for place in places[entity][assets]]
                )
                tried = likelihood[assets]
            mean += float(table["consequence"].to_numpy(np.float64) @ tried)
        return mean

    def _worst(self, model: OutageModel, entity: Entity, share: float) -> list[int]:
        losses = model.single_losses(entity, self._scenario.contingency)["consequence"].to_numpy()
        risks = losses * self._likelihoods[entity]
        worst = np.argsort(-risks, kind="stable")[: max(int(share * len(risks)), _FEWEST_FAILURES)]
        return list(worst[risks[worst] > 0].tolist())


def _new_links(network: Network, candidates: pd.DataFrame) -> list[NewLink]:
    """A candidate's other columns count where the links have a property of that name in use."""
    in_use = {name.lower(): name for name in network.assumptions.link_columns}
    columns = {
        in_use[name.lower()]: name
        for name in map(str, candidates)
        if name.lower() in in_use and name != "price"
    }
    return [
        NewLink(row["source"], row["target"], None, {name: row[column] for name, column in columns.items()})
        for row in candidates.to_dict("records")
    ]


def _likelihoods(scenario: Scenario) -> dict[Entity, Floats]:
    """The chance that the next failure is each asset's."""
    network = scenario.rebuilt
    working = {"node": ~scenario.failed, "link": network.in_service & ~scenario.failed_links}
    weights: dict[Entity, Floats] = {entity: working[entity].astype(np.float64) for entity in ENTITIES}
    if network.assumptions.failure_rate:
        rates = {entity: network.failure_rates(entity) for entity in ENTITIES}
        weights = {entity: weights[entity] * rate for entity, rate in rates.items() if rate is not None}
    total = sum(weight.sum() for weight in weights.values()) or 1.0
    return {entity: weight / total for entity, weight in weights.items()}
