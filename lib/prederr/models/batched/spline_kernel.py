"""Smoothing splines on many small samples of one size, each as a line plus Σ cᵢ |x − xᵢ|³/12."""

from collections.abc import Callable

import numpy as np

from prederr.inputs import Floats


def penalties_for(wanted: Floats, d: Floats) -> Floats:
    """The penalties at which Σ d/(d + penalty) is as wanted, for each row of falling d.

    One over the sum is concave, so Newton's method is safe.
    """
    between = (wanted > 0) & (wanted < d.shape[-1])
    penalties = np.where(wanted == 0, np.inf, 0) + np.zeros((*d.shape[:-1], 1))
    target = wanted[between]
    penalty, d = d[..., target.astype(int)], d[..., None, :]
    for _ in range(200):
        inverse = 1 / (d + penalty[..., None])
        total, slope = np.vecdot(inverse, d), np.vecdot(inverse**2, d)
        step = total * (total / target - 1) / slope
        penalty = np.maximum(penalty + step, penalty / 10)
        if (np.abs(step) <= 1e-6 * penalty).all():  # the next step would be the square of this
            break
    penalties[..., between] = penalty
    return penalties


def predict(x: Floats, y: Floats, new: Floats, penalties_of: Callable[..., Floats]) -> Floats:
    """Each sample's predictions at its `new` points, or NaN where rounding would show.

    The arrays have a row for each sample, and no sample's x are all the same. `penalties_of` is
    given the samples' eigenvalues, in falling order, and their ranges of x.
    """
    centre, width = x.mean(axis=1, keepdims=True), np.ptp(x, axis=1, keepdims=True)
    u, new, y = (x - centre) / width, (new - centre) / width, y[..., None]
    constant, norm = u.shape[1] ** -0.5, np.linalg.norm(u, axis=1, keepdims=True)
    line, new_line = (np.dstack([np.full(v.shape, constant), v / norm]) for v in (u, new))

    # The line is free, so its part comes out of both sides of the kernel matrix.
    K = _kernel(u, u)
    along = line.mT @ K
    half = along - along @ line @ line.mT / 2
    K -= np.dstack([line, half.mT]) @ np.hstack([half, line.mT])
    d, V = np.linalg.eigh(K)
    d, V = np.maximum(d[:, 2:], 1e-30), V[..., 2:]  # the first two are the line's
    penalties = penalties_of(d[:, ::-1], width)

    trend = line.mT @ y
    c = V @ (V.mT @ (y - line @ trend) / (d[..., None] + penalties[:, None]))
    c -= line @ (line.mT @ c)
    predictions = new_line @ (trend - along @ c) + _kernel(new, u) @ c
    # Rounding errors in the kernel are divided by the penalty.
    accurate = penalties.min(axis=1) > 1e-8 * np.maximum(np.abs(new).max(axis=1), 1) ** 3
    return np.where(accurate[:, None, None], predictions, np.nan).mT


def _kernel(a: Floats, b: Floats) -> Floats:
    distance = abs(a[:, :, None] - b[:, None])
    return distance**2 * distance / 12  # numpy is slow to cube
