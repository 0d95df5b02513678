"""A reward model: learn to score a reply from pairs in which one was ranked above the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelcall.arrays import Array
from modelcall.models.forward import forward
from modelcall.rates import Rate
from modelcall.training.descent import descend
from modelcall.training.tiny import Batch, Parameters, as_weights, replies
from modelcall.training.world import Case, merit, pick


class Ranked(NamedTuple):
    question: str
    better: str
    worse: str


@dataclass(frozen=True)
class RewardModel:
    """A copy of the tuned model, with one row of weights in place of its table of logits."""

    reader: Parameters
    head: Array

    def score(self, exchanges: Sequence[tuple[str, str]]) -> Array:
        """Give each (question, reply) one number."""
        return summarise(self.reader, exchanges) @ self.head

    def agreement(self, pairs: Sequence[Ranked]) -> Rate:
        """Return the share of pairs in which the better reply gets the higher score."""
        return Rate.of(_differences(self.reader, pairs) @ self.head > 0)


def summarise(reader: Parameters, exchanges: Sequence[tuple[str, str]]) -> Array:
    """Add up the reader's final vectors over each reply."""
    batch = Batch.of(exchanges)
    vectors = forward(as_weights(reader), batch.ids)[:, 1:]
    summaries: Array = (vectors * batch.scored[..., None]).sum(axis=1)
    return summaries


def rank_pairs(
    tuned: Parameters, cases: list[Case], count: int, rng: np.random.Generator
) -> list[Ranked]:
    """Sample two replies to a question, have the rule rank them, and leave out the ties."""
    pairs: list[Ranked] = []
    for _ in range(20 * count):
        case = pick(cases, rng)
        worse, better = sorted(replies(tuned, case, 2, rng), key=lambda reply: merit(case, reply))
        if merit(case, better) > merit(case, worse):
            pairs.append(Ranked(case.question, better, worse))
        if len(pairs) == count:
            return pairs
    raise ValueError("this model's replies nearly always tie, so there is nothing to rank")


def ranking_loss(margins: Array) -> Array:
    """Return the mean surprise at the rankings. A margin in score is a log-odds."""
    loss: Array = np.logaddexp(0, -margins).mean()
    return loss


def fit_reward(tuned: Parameters, pairs: Sequence[Ranked], steps: int = 100) -> RewardModel:
    differences = _differences(tuned, pairs)

    def loss(head: Parameters) -> Array:
        size = (head[0] ** 2).sum()  # Left free, the scores would grow without end.
        total: Array = ranking_loss(differences @ head[0]) + size
        return total

    *_, [head] = descend([np.zeros(differences.shape[1])], lambda _: loss, steps, rate=0.01)
    return RewardModel(tuned, head)


def _differences(reader: Parameters, pairs: Sequence[Ranked]) -> Array:
    better = summarise(reader, [(pair.question, pair.better) for pair in pairs])
    return better - summarise(reader, [(pair.question, pair.worse) for pair in pairs])
