"""Decompose a table, and judge how many directions its columns span whatever their units."""

from typing import Any

import numpy as np

from prederr.inputs import Floats


def qr(A: Floats, y: Floats) -> tuple[Floats, Floats]:
    """R and Qᵀy of A = QR."""
    R: Any = np.linalg.qr(np.column_stack([A, y]), mode="r")
    p = A.shape[1]
    return R[:p, :p], R[:p, p]


def svd(A: Floats, length: Floats, n: int, penalties: Floats) -> tuple[Floats, Floats, Floats]:
    """U, d and V/d of A = U diag(d) Vᵀ, without the directions that are only rounding.

    A stands for n rows, and `length` is that of each column before any centring. At full rank and
    with no penalty, any orthonormal U serves, so the columns stay in units of their rounding.
    """
    p, length = A.shape[1], np.where(length > 0, length, 1)
    rounding = 8 * np.finfo(float).eps * (p**0.5 * length + max(n, p) * np.linalg.norm(A, axis=0))
    U, d, Vt = np.linalg.svd(A / rounding, full_matrices=False)
    rank = np.count_nonzero(d > 1)
    if 0 < rank < len(d) and not penalties.all() and (d[rank - 1] * rounding < 1e-6 * length).any():
        dependent = (Vt[:rank] ** 2).sum(axis=0) < 1 - 1e-6
        _refuse_fading((A / length)[:, dependent], dependent.sum() - (p - rank))
    U, d, Vt = U[:, :rank], d[:rank], Vt[:rank]
    slopes = (Vt / rounding).T / d
    if rank == p and not penalties.any():
        return U, d, slopes

    # ‖β‖ matters now, and it is measured in the columns' own units.
    B, order = (Vt * rounding).T * d, np.argsort(-rounding)  # A is U Bᵀ
    V, d, turn = np.linalg.svd(B[order], full_matrices=False)  # largest first, for accuracy
    shortest = V[np.argsort(order)] / d
    # Units far apart magnify the rounding in V. The second term restores A @ slopes = U.
    return U @ turn.T, d, shortest + slopes @ (turn.T - B.T @ shortest)


def _refuse_fading(columns: Floats, rank: int) -> None:
    """Exact dependence leaves a gap in the singular values. Raw powers fade into the rounding."""
    d = np.linalg.svd(columns, compute_uv=False)
    if 0 < rank < len(d) and d[rank - 1] < min(1e-6, 1e12 * d[rank]):
        raise ValueError(
            "Some columns of X differ from a mix of the others by no more than rounding, as high "
            "powers of x do, so least squares would lose one. For powers of one predictor use "
            "Polynomial; otherwise centre the predictors before you multiply them, or use Ridge."
        )
