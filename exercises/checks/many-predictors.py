"""Checks for the exercises on linear models with many predictors."""

import numpy as np
from scipy.stats import norm
from sklearn.linear_model import Lasso

from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Satisfies, Value

IN_SAMPLE = "This is the in-sample error. New cases bring new predictors, which cost more."
SD = "The theorem needs the variance of the noise, and 2 is its standard deviation."


def lasso(X, y, penalty):
    return Lasso(penalty / len(y), fit_intercept=False, tol=1e-12).fit(X, y).coef_


def lasso_problem(rng):
    """Correlated columns of unequal length, and a penalty that drops some of them."""
    X = (rng.normal(size=(30, 5)) + 0.6 * rng.normal(size=(30, 1))) * rng.uniform(0.7, 2, 5)
    y = X @ rng.permutation([2, -1.5, 0.5, 0, 0]) + rng.normal(size=30)
    return X, y, round(rng.uniform(8, 20), 1)


def soft(z, threshold):
    return np.sign(z) * np.maximum(abs(z) - threshold, 0)


def descent(update):
    """Coordinate descent, from an update of (x'r, x'x, the old coefficient, the penalty)."""

    def fit(X, y, penalty):
        beta = np.zeros(X.shape[1])
        for _ in range(200):
            for j, x in enumerate(X.T):
                beta[j] = update(x @ (y - X @ beta), x @ x, beta[j], penalty)
        return beta

    return fit


def pcr(X, y, X_new, d, directions=None):
    centre = X.mean(axis=0)
    V = np.linalg.eigh(np.cov(X.T))[1][:, -d:] if directions is None else directions
    slopes = np.linalg.lstsq((X - centre) @ V, y - y.mean())[0]
    return y.mean() + (X_new - centre) @ V @ slopes


def pcr_problem(rng):
    X = rng.normal(size=(30, 5)) @ rng.normal(size=(5, 5)) + rng.uniform(2, 6, 5)
    y = 10 + X[:25] @ rng.normal(size=5) + rng.normal(size=25)
    return X[:25], y, X[25:], int(rng.integers(1, 4))


def winner_coverage(beta, *_, signed=False, target=None):
    """Add up, over j, the chance that z_j is within 1.96 of its target and beats all the others."""
    total, offsets = 0, np.linspace(-1.96, 1.96, 401)
    for j, b in enumerate(beta):
        z, others = (b if target is None else target) + offsets, np.delete(beta, j)[:, None]
        if signed:
            below = norm.cdf(z - others)
        else:
            below = norm.cdf(abs(z) - others) - norm.cdf(-abs(z) - others)
        total += np.trapezoid(norm.pdf(z - b) * below.prod(axis=0), z)
    return total


def winner_problem(rng):
    beta = np.r_[-rng.uniform(1.5, 2.5), rng.uniform(-1, 1, rng.integers(8, 14))]
    return rng.permutation(beta).round(1), 40_000, int(rng.integers(10**6))


exercises = [
    Exercise(
        "rows",
        Value(
            "risk_all",
            4 * (1 + 30 / 15),
            mistakes=[
                Mistake(4 * (1 + 30 / 46), IN_SAMPLE),
                Mistake(2 * (1 + 30 / 15), SD),
                Mistake(4 * 30 / 15, "This is the variance of the fit. New cases have noise too."),
                Mistake(4 * (1 + 30 / 16), "Look again at the denominator: it is not n - p."),
            ],
        ),
        Value(
            "rows_needed",
            331,
            compare=Close(),
            mistakes=[
                Mistake(300, "A cost of 1/n a predictor holds only when n is far above p."),
                Mistake(301, "You solved for n - p, or left p out of the denominator."),
                Mistake(330, "Look again at the denominator: it is not n - p."),
                Mistake(332, "One row fewer will do: exactly 10% above is allowed."),
            ],
        ),
        Value(
            "risk_ten",
            5.8 * (1 + 10 / 35),
            mistakes=[
                Mistake(4 * (1 + 10 / 35), "The dropped predictors still move the response."),
                Mistake(
                    4 * (1 + 10 / 35) + 1.8,
                    "You added the lost signal at the new case. It is in the training responses "
                    "too, where it makes the ten estimates noisier.",
                ),
                Mistake(
                    5.8, "This is the noise that the fit faces. Estimating ten slopes adds more."
                ),
                Mistake(10 * (1 + 10 / 35), "A term's variance is its coefficient squared."),
            ],
        ),
    ),
    Exercise(
        "lasso",
        Function(
            "lasso",
            lasso,
            inputs=lasso_problem,
            trials=3,
            cases=[
                (np.array([[1.0, 2], [0, 1], [2, 0]]), np.array([1.0, -1, 2]), penalty)
                for penalty in [0.5, 50.0]
            ],
            compare=Close(rtol=1e-3, atol=1e-3),
            forbid=["sklearn.linear_model"],
            points=2,
            mistakes=[
                Mistake(
                    lambda X, y, penalty: lasso(X, y, penalty / 2),
                    "Your threshold is half what it should be. The criterion has a 2 before the "
                    "penalty, and differentiating the squares gives another.",
                ),
                Mistake(
                    lambda X, y, penalty: lasso(X, y, 2 * penalty),
                    "Your threshold is twice what it should be. Differentiating the squares "
                    "gives a 2 as well.",
                ),
                Mistake(
                    descent(lambda xr, xx, old, penalty: soft(xr, penalty) / xx),
                    "Your residual still has this column's own term taken out. Add it back "
                    "before you find the new coefficient.",
                ),
                Mistake(
                    descent(lambda xr, xx, old, penalty: soft(xr + xx * old, penalty)),
                    "Your coefficients blow up. The columns do not have length 1, so the update "
                    "must allow for each one's sum of squares.",
                    # The two small cases need not blow up.
                    Satisfies(lambda beta, *_: len(beta) < 5 or not np.all(abs(beta) < 1e6)),
                ),
                Mistake(
                    lambda X, y, penalty: lasso(X, y, penalty * len(y)),
                    "You used the penalty as scikit-learn's `alpha`. Our criterion has the sum of "
                    "the squared residuals, and not their mean.",
                ),
                Mistake(
                    lambda X, y, penalty: soft(X.T @ y, penalty) / (X**2).sum(axis=0),
                    "You fitted each column to `y` itself, which is right only for orthogonal "
                    "columns. Fit it to what the other columns leave unexplained.",
                ),
                Mistake(
                    descent(lambda xr, xx, old, penalty: soft(xr / xx + old, penalty)),
                    "You divided by the column's sum of squares and then took off the whole "
                    "penalty. Minimise over one coefficient by hand, and see what gets divided.",
                ),
            ],
        ),
    ),
    Exercise(
        "pcr",
        Function(
            "pcr",
            pcr,
            inputs=pcr_problem,
            forbid=["sklearn.decomposition"],
            points=2,
            mistakes=[
                Mistake(
                    lambda X, y, new, d: pcr(X, y, new - new.mean(axis=0) + X.mean(axis=0), d),
                    "You centred the new rows by their own means, so one case's prediction "
                    "depends on which others came with it. The centre is part of the fit.",
                ),
                Mistake(
                    lambda X, y, new, d: pcr(X, y, new + X.mean(axis=0), d),
                    "You centred the training rows, but not the new ones.",
                ),
                Mistake(
                    lambda X, y, new, d: pcr(X, y, new, d, np.linalg.svd(X).Vh[:d].T),
                    "You found the directions before centring, so the first one points at the "
                    "mean of the rows instead of along their spread.",
                ),
                Mistake(
                    lambda X, y, new, d: pcr(X, y, new, d, np.linalg.eigh(np.cov(X.T))[1][:, :d]),
                    "You kept the smallest components. `eigh` sorts its eigenvalues upwards.",
                ),
                Mistake(
                    lambda X, y, new, d: pcr(X, y, new, d, np.linalg.svd(X - X.mean(0)).Vh[:, :d]),
                    "The directions are the rows of `svd`'s third result. You took its columns.",
                ),
                Mistake(
                    lambda X, y, new, d: pcr(X, y, new, d) - y.mean(),
                    "Your predictions have no intercept.",
                ),
            ],
        ),
    ),
    Exercise(
        "winner",
        Function(
            "winner_coverage",
            winner_coverage,
            inputs=winner_problem,
            trials=3,
            cases=[(np.array([0, -3.0, 0, 0, 0, 0]), 40_000, 1)],
            compare=MonteCarlo(lambda beta, reps, seed: 0.5 / np.sqrt(reps)),
            points=2,
            mistakes=[
                Mistake(
                    lambda *_: 0.95,
                    "This is the coverage for a predictor named in advance. Each analyst picks "
                    "her own winner, from the same estimates that she then reports.",
                ),
                Mistake(
                    lambda beta, *_: winner_coverage(beta, signed=True),
                    "You picked the largest estimate. A large negative one can win too.",
                ),
                Mistake(
                    lambda beta, *_: winner_coverage(beta, target=beta[abs(beta).argmax()]),
                    "You compared every winner with the largest true coefficient. The predictor "
                    "that an analyst picks may be another one.",
                ),
                Mistake(
                    lambda beta, *_: 1 - winner_coverage(beta),
                    "This is the share of intervals that fail to cover.",
                ),
                Mistake(
                    lambda beta, *_: winner_coverage(beta, target=0),
                    "You counted the intervals that contain zero. The winner's true coefficient "
                    "need not be zero.",
                ),
            ],
        ),
    ),
]
