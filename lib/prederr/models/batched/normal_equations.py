"""Least squares and ridge regression by the normal equations, where those are accurate enough."""

import numpy as np

from prederr.inputs import Floats
from prederr.resampling.routes import Predictor, Splits

# Normal equations square a matrix's condition number. They are used while the squared number
# stays below this, which leaves some nine correct digits.
CONDITION = 1e6


@np.errstate(all="ignore")
def solve(gram: Floats, target: Floats, penalties: Floats, scale: Floats) -> Floats:
    """Solve (gram + penalty · I) β = target, for one system or a stack: a column for each penalty.

    Rounding errors in `gram` are in proportion to `scale`. Where they would show, β is NaN.
    """
    try:
        if len(penalties) == 1:
            inverse = np.linalg.inv(gram + np.diag(penalties.repeat(gram.shape[-1])))
            beta = inverse @ target
            condition = abs(np.linalg.diagonal(inverse) * scale).max(axis=-1)
        else:
            d, V = np.linalg.eigh(gram)
            beta = V @ (V.mT @ target / (d[..., None] + penalties))
            condition = scale.max(axis=-1) / abs(d[..., 0] + penalties.min())
    except ValueError:  # a system is singular, or empty
        return target * penalties * np.nan
    return np.where(condition[..., None, None] < CONDITION, beta, np.nan)


def predictor(X: Floats, y: Floats, intercept: int, penalties: Floats) -> Predictor:
    """Solve (XᵀX + penalty · I) β = Xᵀy for all the splits together, and predict the test rows."""
    n, p = X.shape
    Z = np.column_stack([np.ones(n), X, y])
    centre = intercept * np.append(0, Z[:, 1:].mean(axis=0))
    Z -= centre
    scale = (np.einsum("ij,ij->j", Z, Z) / n + 1e-12 * centre**2)[1:-1]

    def predict(splits: Splits) -> list[Floats | None]:
        if not 0 < p < min(len(train) for train, _ in splits):
            return [None] * len(splits)
        samples = (Z.take(train, axis=0) for train, _ in splits)
        sums = np.array([rows.T @ rows for rows in samples])

        # Centre each split's sums of products at the means of its own training rows.
        size = sums[:, :1, :1]
        means = intercept * sums[:, :1, 1:] / size
        sums = sums[:, 1:, 1:] - size * means.mT * means
        beta = solve(sums[:, :p, :p], sums[:, :p, p:], penalties, size[:, 0] * scale)
        beta = np.hstack([centre[-1] + means[..., p:] - means[..., :p] @ beta, beta]).mT
        solved = np.isfinite(beta).all(axis=(1, 2))
        return [
            beta[i] @ Z.take(test, axis=0).T[:-1] if solved[i] else None
            for i, (_, test) in enumerate(splits)
        ]

    return predict


class Table:
    """One training set, centred, with the smaller of XᵀX and XXᵀ."""

    def __init__(self, X: Floats, y: Floats, intercept: int) -> None:
        n, p = X.shape
        self.y, self.intercept, self.wide = y, intercept, p >= n
        self.centre = np.full(n, intercept / n) @ X
        self.X = X = X - self.centre
        if self.wide:
            self.gram = X @ X.T
            # Centring empties one direction. y lacks it too, so it may be filled with anything.
            self.gram += intercept * self.gram.trace() / n**2
            self.scale = self.gram.diagonal() + 1e-12 * self.centre @ self.centre
        else:
            self.gram = X.T @ X
            self.scale = self.gram.diagonal() + 1e-12 * n * self.centre**2

    def coefficients(self, penalties: Floats) -> Floats | None:
        """For each penalty, a column of the level at the centre, if any, and then the slopes."""
        level = self.intercept * self.y.mean()
        X, y = self.X, self.y[:, None] - level
        if self.wide:  # β = Xᵀα, where (XXᵀ + penalty · I) α = y
            beta = X.T @ solve(self.gram, y, penalties, self.scale)
        else:
            beta = solve(self.gram, X.T @ y, penalties, self.scale)
        levels = np.full((self.intercept, len(penalties)), level)
        return np.vstack([levels, beta]) if np.isfinite(beta).all() else None

    def left_out(self, penalties: Floats) -> Floats | None:
        """For a wide table: with G = (XXᵀ + penalty · I)⁻¹, row i's residual is (Gy)ᵢ/Gᵢᵢ."""
        d, V = np.linalg.eigh(self.gram)
        accurate = self.scale.max() < 30 * CONDITION * (d[0] + penalties.min())
        if len(d) <= 2 or np.isinf(penalties).any() or not accurate:
            return None
        V -= self.intercept * V.mean(axis=0)  # the constant is free, so G has no part along it
        inverse = 1 / (d + penalties[:, None])
        return self.y - inverse * (self.y @ V) @ V.T / (inverse @ V.T**2)
