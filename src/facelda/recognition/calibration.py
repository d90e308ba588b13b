"""Turn evidence into a score that says how rarely a stranger would earn it.

The evidence that strangers earn has a roughly exponential upper tail. A prior, measured on public
faces by `benchmarks/prior.py`, predicts that tail from a gallery's size. The user's own people,
left out in turn, then move it: the more of them, the further.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facelda.recognition.space import relative_weight
from facelda.recognition.trials import Size
from facelda.subspace.arrays import Floats

PRIORS_FILE = Path(__file__).with_name("priors.json")
TAIL_SHARE = 0.1
MOST_EASE = 15
SCALE_INERTIA = 100  # people; a tail's scale takes many more to judge than its level
MARGIN_SIZES = (1, 2.5, 6.5, 18, 40)  # people
LARGEST_MEASURED = 60  # people; the prior is not stretched past the galleries it has seen


@dataclass(frozen=True)
class Tail:
    """One stranger in ten earns evidence `level`, and e times fewer for each `scale` above it."""

    level: float
    scale: float

    def excess(self, evidence: Floats) -> Floats:
        return (evidence - self.level) / self.scale

    def score(self, evidence: Floats) -> Floats:
        """A score of s is reached by about one stranger in 10 ** s."""
        scores: Floats = self.excess(evidence) / np.log(10) - np.log10(TAIL_SHARE)
        return scores

    @classmethod
    def of(cls, evidence: Floats) -> "Tail":
        level = np.quantile(evidence, 1 - TAIL_SHARE)
        return cls(float(level), float((evidence[evidence >= level] - level).mean()))


def threshold_for(false_accept_rate: float) -> float:
    return float(-np.log10(false_accept_rate))


def size_terms(size: Size) -> Floats:
    """What the prior's level and the logarithm of its scale are linear in."""
    people = min(size.people, LARGEST_MEASURED)
    crowd = relative_weight(people)
    return np.array([1, crowd, crowd**2, size.sparseness, crowd * size.sparseness])


@dataclass(frozen=True)
class TailPrior:
    """
    Attributes:
        level, log_scale: coefficients of `size_terms`.
        inertia: the number of people whose word on the level weighs as much as the prior's.
        margins: scales added to the level at each of MARGIN_SIZES, for what the estimate may miss.
        ease_margin: the same for each scale by which most of the gallery's held-out photos clear
            the prior. Where one person's photos are that alike, as before one camera and backdrop,
            the likest strangers are closer too.
    """

    level: list[float]
    log_scale: list[float]
    inertia: float
    margins: list[float]
    ease_margin: float

    def expected(self, size: Size) -> Tail:
        terms = size_terms(size)
        return Tail(float(terms @ self.level), float(np.exp(terms @ self.log_scale)))

    def refined(self, size: Size, excesses: Floats, genuine: Floats) -> Tail:
        """The tail, given the evidence of left-out people and of held-out photos.

        Both are excesses over what the prior expected of the trial that they came from.
        """
        prior = self.expected(size)
        others = size.people - 1 if len(excesses) else 0
        own = Tail.of(excesses) if others else Tail(0, 1)
        trust, scale_trust = (others / (others + n) for n in (self.inertia, SCALE_INERTIA))
        margin = np.interp(np.log(size.people), np.log(MARGIN_SIZES), self.margins)
        level = trust * own.level + float(margin)
        if len(genuine):
            level += self.ease_margin * float(np.clip(np.quantile(genuine, 0.25), 0, MOST_EASE))
        scale = scale_trust * own.scale + 1 - scale_trust
        return Tail(prior.level + prior.scale * level, prior.scale * scale)


@dataclass(frozen=True)
class Prior:
    """For one descriptor. Photos with a cosine of `burst_cosine` or more are one shot."""

    identify: TailPrior
    verify: TailPrior
    burst_cosine: float


@cache
def prior_for(features: str) -> Prior:
    entry = json.loads(PRIORS_FILE.read_text("utf-8"))[features]
    return Prior(
        TailPrior(**entry["identify"]), TailPrior(**entry["verify"]), entry["burst_cosine"]
    )
