"""The formulas as the papers print them, with loops and dense matrices, and data to try them on."""

import math
from itertools import combinations

import numpy as np
from scipy import linalg

WIDE, TALL = (6, 8), (3, 3)
COUNTS = (4, 7, 5, 6, 3)


def make_images(shape, counts=COUNTS, seed=0):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(counts)), counts))
    means = 2 * random.normal(size=(len(counts), *shape))
    noise = random.normal(size=(len(labels), *shape)) * random.uniform(0.5, 2, shape)
    return 10 + means[labels] + noise, labels


def make_rows(shape, counts=COUNTS, seed=0):
    images, labels = make_images(shape, counts, seed)
    return images.reshape(len(images), -1), labels


def groups(samples, labels):
    return [samples[labels == label] for label in np.unique(labels)]


def square(difference):
    return np.atleast_2d(difference).T @ np.atleast_2d(difference)


def within(samples, labels):
    return sum(square(x - g.mean(0)) for g in groups(samples, labels) for x in g) / len(samples)


def total(samples):
    return sum(square(x - samples.mean(0)) for x in samples) / len(samples)


def between(samples, labels, weight=lambda a, b: 1):
    pairs = combinations(groups(samples, labels), 2)
    terms = (len(a) * len(b) * weight(a, b) * square(a.mean(0) - b.mean(0)) for a, b in pairs)
    return sum(terms) / len(samples) ** 2


def distance(a, b):
    return np.linalg.norm(a.mean(0) - b.mean(0))


def inverse_distance(power):
    return lambda a, b: distance(a, b) ** -power


def kullback_leibler(samples, labels, power):
    parts = groups(samples, labels)
    pooled = sum(len(g) * g.var(0) for g in parts) / (len(samples) - len(parts))

    def divergence(a, b):
        first, second = ((len(g) * g.var(0) + 10 * pooled) / (len(g) + 9) for g in (a, b))
        gap = a.mean(0) - b.mean(0)
        return (np.log(second / first) + (first + gap**2) / second - 1).sum() / 2

    return lambda a, b: (divergence(a, b) + divergence(b, a)) ** (-power / 2)


def apac(covariance):
    def weight(a, b):
        gap = np.atleast_2d(a.mean(0) - b.mean(0))
        delta = math.sqrt(np.trace(gap @ linalg.inv(covariance) @ gap.T))
        return math.erf(delta / (2 * math.sqrt(2))) / (2 * delta**2)

    return weight


def leading(matrix, count, metric=None):
    return linalg.eigh(matrix, metric)[1][:, ::-1][:, :count]


def unit(axes):
    return axes / np.linalg.norm(axes, axis=0)


def assert_same_axes(found, expected, tolerance=1e-6):
    """Equal but for each column's sign."""
    assert found.shape == expected.shape
    aligned = expected * np.sign((found * expected).sum(axis=0))
    np.testing.assert_allclose(found, aligned, rtol=0, atol=tolerance * np.abs(expected).max())
