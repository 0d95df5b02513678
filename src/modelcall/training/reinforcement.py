"""Reinforcement learning: make the model's better replies likelier, and its worse ones rarer."""

import numpy as np

from modelcall.training.descent import Loss, descend
from modelcall.training.reward import RewardModel
from modelcall.training.tiny import Batch, Parameters, logprobs, replies
from modelcall.training.world import TRAINING, pick

QUESTIONS, TRIES = 6, 6  # In each step.


def reinforce(
    tuned: Parameters,
    judge: RewardModel,
    penalty: float,
    rng: np.random.Generator,
    steps: int = 60,
) -> list[Parameters]:
    """Raise the reward, less `penalty` times the KL divergence from the tuned model."""

    def next_loss(current: Parameters) -> Loss:
        cases = [pick(TRAINING, rng) for _ in range(QUESTIONS)]
        tried: list[tuple[str, str]] = []
        for case in cases:
            tried += [(case.question, r) for r in replies(current, case, TRIES, rng)]
        batch = Batch.of(tried)
        strayed = logprobs(current, batch) - logprobs(tuned, batch)
        rewards = (judge.score(tried) - penalty * strayed).reshape(QUESTIONS, TRIES)
        advantages = (rewards - rewards.mean(axis=1, keepdims=True)).ravel()
        return lambda parameters: -(advantages * logprobs(parameters, batch)).mean()

    return [tuned, *descend(tuned, next_loss, steps, rate=0.002)]
