"""From a model's scores to probabilities, and from probabilities to one token."""

import math
from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from modelcall.arrays import Array, Ids, as_logits, as_probabilities
from modelcall.counts import as_count
from modelcall.pearson import Verdict, check_counts

Sampler = Callable[[Array, np.random.Generator], int]

ROUNDING = 1e-7  # 0.6 + 0.3 falls just short of 0.9, and top-p must not hold that against it.


def softmax_rows(scores: Array) -> Array:
    """Turn each row of scores into probabilities."""
    weights: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def softmax(logits: ArrayLike, temperature: float = 1.0) -> Array:
    """Turn logits into probabilities. At temperature 0, the first best takes all.

    ```python
    from modelcall.sampling import softmax

    assert softmax([2, 1, 0]).round(2).tolist() == [0.67, 0.24, 0.09]
    assert softmax([1, 3, 2], temperature=0).tolist() == [0, 1, 0]
    ```
    """
    scores = as_logits(logits)
    if not 0 <= temperature < math.inf:
        raise ValueError(f"temperature must be finite and 0 or more, not {temperature}")
    if temperature == 0:
        return np.where(np.arange(len(scores)) == scores.argmax(), 1.0, 0.0)
    # Shift before dividing: a gap can then overflow only to -inf, whose weight is 0.
    with np.errstate(over="ignore", under="ignore"):
        return softmax_rows((scores - scores.max()) / temperature)


def log_softmax(logits: ArrayLike) -> Array:
    """Return the natural logarithms of the probabilities, even of those too small for a float."""
    shifted = as_logits(logits)
    with np.errstate(over="ignore", under="ignore"):
        shifted = shifted - shifted.max()
        logs: Array = shifted - np.log(np.exp(shifted).sum())
    return logs


def best(scores: Array, k: int) -> Ids:
    """Return the indexes of the k highest scores, best first. A tie goes to the lower index."""
    k = min(k, len(scores))
    kth_best = np.partition(scores, -k)[-k]  # Found without sorting the whole vocabulary.
    above, level = np.flatnonzero(scores > kth_best), np.flatnonzero(scores == kth_best)
    above = above[np.argsort(-scores[above], kind="stable")]
    return np.concatenate([above, level[: k - len(above)]])


def top_k(p: ArrayLike, k: int) -> Array:
    """Keep the k likeliest tokens, and share all the probability among them."""
    p = as_probabilities(p)
    possible = np.flatnonzero(p > 0)
    kept = possible[best(p[possible], as_count(k, "k"))]
    filtered = np.zeros_like(p)
    filtered[kept] = p[kept] / p[kept].sum()
    return filtered


def top_p(p: ArrayLike, mass: float) -> Array:
    """Keep the fewest tokens, likeliest first, whose probabilities add up to `mass` or more."""
    p = as_probabilities(p)
    if not 0 < mass <= 1:
        raise ValueError(f"top-p's mass must be above 0 and at most 1, not {mass}")
    if mass == 1:
        return p.copy()
    running_total = np.cumsum(np.sort(p[p > 0])[::-1])
    return top_k(p, int(np.count_nonzero(running_total < mass - ROUNDING)) + 1)


def sample(p: ArrayLike, rng: np.random.Generator) -> int:
    """Draw one index, each with its own probability."""
    p = as_probabilities(p)
    possible = np.flatnonzero(p > 0)
    edges = np.cumsum(p[possible])
    dart = rng.random() * edges[-1]  # Rounding can leave the last edge a little off 1.
    return int(possible[np.searchsorted(edges, dart, side="right")])


def check_sampler(
    sampler: Sampler, p: ArrayLike, rng: np.random.Generator, draws: int = 10_000
) -> Verdict:
    """Test whether `sampler(p, rng)` draws each index as often as `p` says.

    A right sampler gets a `p_value` below 0.01 one time in a hundred.

    ```python
    from numpy.random import default_rng
    from modelcall.sampling import check_sampler

    assert check_sampler(lambda p, rng: 0, [0.9, 0.1], default_rng(0)).p_value < 1e-9
    ```
    """
    p = np.append(as_probabilities(p), 0)  # One more cell, for draws that are no token at all.
    counts = np.zeros_like(p)
    for _ in range(as_count(draws, "draws")):
        drawn = sampler(p[:-1].copy(), rng)
        if not isinstance(drawn, Integral):
            raise ValueError(f"a sampler must return an index, and this one returned {drawn!r}")
        counts[drawn if 0 <= drawn < len(p) else -1] += 1
    return check_counts(counts, p)
