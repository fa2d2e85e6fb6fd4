"""95% intervals for the measures of a rule."""

from __future__ import annotations

import numpy as np

from wekabridge.runtime.kernels import Array

Z_95 = 1.959963984540054


def share_interval(hits: Array, trials: Array | int) -> tuple[Array, Array]:
    """Wilson's."""
    centre = (hits + Z_95**2 / 2) / (trials + Z_95**2)
    spread = Z_95 * np.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    return np.where(hits == 0, 0, centre - spread), np.where(hits == trials, 1, centre + spread)


def lift_interval(a: Array, b: Array, ab: Array, n: Array | int) -> tuple[Array, Array]:
    """The delta method on the logarithm. A count of 0 is taken as a half for the upper end."""
    count = np.maximum(ab, 0.5)
    variance = 1 / count - 1 / a - 1 / b + 2 * count / (a * b) - 1 / n
    lift, factor = count * n / (a * b), np.exp(Z_95 * np.sqrt(np.maximum(variance, 0)))
    return np.where(ab == 0, 0, lift / factor), lift * factor
