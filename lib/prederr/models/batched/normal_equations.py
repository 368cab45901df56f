"""Least squares and ridge regression by the normal equations, where those are accurate enough."""

import numpy as np

from prederr.inputs import Floats

# Normal equations square a matrix's condition number. They are used while the squared number
# stays below this, which leaves some nine correct digits.
CONDITION = 1e6


class NormalEquations:
    """One training set or a stack of them, centred, with the smaller of XᵀX and XXᵀ.

    Attributes
    ----------
    centre, level
        The means of X and y, or 0 without an intercept.
    scale
        For each line of `gram`, the number to which its rounding errors are in proportion.
    """

    def __init__(self, X: Floats, y: Floats, intercept: int, penalties: Floats) -> None:
        n, p = X.shape[-2:]
        self.intercept, self.penalties, self.wide = intercept, penalties, p >= n
        average, y = np.full((1, n), intercept / n), y[..., None]
        self.centre, self.level = average @ X, average @ y
        self.X, self.y = X - self.centre, y - self.level
        if self.wide:
            self.gram = self.X @ self.X.mT
            # Centring empties one direction. y lacks it too, so it may be filled with anything.
            self.gram += intercept * np.linalg.trace(self.gram)[..., None, None] / n**2
            removed = np.vecdot(self.centre, self.centre)
        else:
            self.gram = self.X.mT @ self.X
            removed = n * self.centre[..., 0, :] ** 2
        self.scale = np.linalg.diagonal(self.gram) + 1e-12 * removed

    @np.errstate(all="ignore")
    def slopes(self) -> Floats:
        """β, with a column for each penalty λ, or NaN where rounding would show.

        It solves (XᵀX + λI) β = Xᵀy or, if X is wide, (XXᵀ + λI) α = y with β = Xᵀα.
        """
        target = self.y if self.wide else self.X.mT @ self.y
        try:
            if len(self.penalties) == 1:
                inverse = np.linalg.inv(
                    self.gram + np.diag(self.penalties.repeat(target.shape[-2]))
                )
                solution = inverse @ target
                condition = abs(np.linalg.diagonal(inverse) * self.scale).max(axis=-1)
            else:
                d, V = np.linalg.eigh(self.gram)
                solution = V @ (V.mT @ target / (d[..., None] + self.penalties))
                condition = self.scale.max(axis=-1) / abs(d[..., 0] + self.penalties.min())
            solution = np.where(condition[..., None, None] < CONDITION, solution, np.nan)
        except ValueError:  # a system is singular, or has no unknowns
            solution = np.nan * target * self.penalties
        return self.X.mT @ solution if self.wide else solution

    def left_out(self) -> Floats | None:
        """For one wide table, the leave-one-out residuals (Gy)ᵢ/Gᵢᵢ, where G = (XXᵀ + λI)⁻¹."""
        d, V = np.linalg.eigh(self.gram)
        shifted = d + self.penalties[:, None]
        if (
            len(d) <= 2
            or np.isinf(shifted).any()
            or self.scale.max() >= 30 * CONDITION * shifted.min()
        ):
            return None
        V -= self.intercept * V.mean(axis=0)  # the constant is free, so G has no part along it
        return self.y.T @ V / shifted @ V.T / (1 / shifted @ V.T**2)
