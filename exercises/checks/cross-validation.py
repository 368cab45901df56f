"""Checks for the exercises on cross-validation."""

import numpy as np

import prederr as pe
from prederr.course import Exercise, Function, Mistake, Value

UNWEIGHTED = (
    "This is the plain mean of the fold errors, which gives a small fold as much weight as a large "
    "one. The CV error is the mean over rows."
)


def curve_in_folds(rng):
    """Points on a wave, in shuffled folds of unequal size whose labels need not start at 0."""
    sizes = rng.choice(range(7, 20), rng.integers(3, 6), replace=False)
    fold = rng.permutation(np.repeat(np.arange(len(sizes)), sizes)) + rng.integers(3)
    x = rng.uniform(-1, 1, len(fold))
    return x, np.sin(3 * x) + rng.normal(0, 0.3, len(x)), fold, int(rng.integers(1, 5))


def kfold(trains_on=np.logical_not, combine=lambda losses: np.concatenate(losses).mean()):
    """Cross-validation, from which rows each fit sees and how the folds' losses are combined."""

    def error(x, y, fold, degree):
        losses = []
        for held in fold == np.unique(fold)[:, None]:
            train = trains_on(held)
            fit = np.polynomial.Polynomial.fit(x[train], y[train], degree)
            losses.append((y[held] - fit(x[held])) ** 2)
        return combine(losses)

    return error


def counted_from_zero(x, y, fold, degree):
    """The error of the folds that a loop over `range(K)` meets."""
    labels = np.unique(fold)
    met = np.sum(labels < len(labels))
    return kfold(combine=lambda losses: np.concatenate(losses[:met]).mean())(x, y, fold, degree)


def regression(rng):
    """Predictors and a response that are far from centred, so that the intercept matters."""
    X = rng.normal(1, 1, (rng.integers(15, 30), rng.integers(2, 6)))
    return X, 5 + X.sum(axis=1) + rng.normal(size=len(X)), round(rng.uniform(2, 10), 1)


def smoother(X, penalty, intercept_penalty=0):
    basis = np.column_stack([np.ones(len(X)), X])
    penalties = np.diag([intercept_penalty] + X.shape[1] * [penalty])
    return basis @ np.linalg.solve(basis.T @ basis + penalties, basis.T)


def shortcut(S, y, leverage=np.diag):
    return np.mean(((y - S @ y) / (1 - leverage(S))) ** 2)


def ridge(leverage):
    return lambda X, y, penalty: shortcut(smoother(X, penalty), y, leverage)


def fold_errors(rng):
    return (rng.gamma(6, 0.7, (rng.integers(11, 20), rng.choice([4, 5, 10]))),)


def within_repeats(errors, ddof=1):
    """Each repeat's squared standard error."""
    return errors.var(axis=1, ddof=ddof) / errors.shape[1]


NO_NEW_DATA = "This shrinks towards zero as repeats are added, although they add no data."

INTERLEAVED, BLOCKS = np.arange(133) % 7, np.arange(133) // 19


def crash_errors(fold, held_out=True):
    """The seven fold errors of ten neighbours on the crash test."""
    ms, accel = pe.datasets.mcycle()[["times", "accel"]].to_numpy().T
    errors = []
    for held in fold == np.arange(7)[:, None]:
        train = ~held if held_out else slice(None)
        predicted = pe.KNN(10).fit(ms[train], accel[train]).predict(ms[held])
        errors.append(np.mean((accel[held] - predicted) ** 2))
    return np.array(errors)


SEEN = Mistake(
    lambda: crash_errors(INTERLEAVED, held_out=False).mean(),
    "This is the training error. Each fold needs a fit that has not seen it.",
)


exercises = [
    Exercise(
        "by-hand",
        Value(
            "cv_error",
            3.3,
            mistakes=[
                Mistake(5.0, UNWEIGHTED),
                Mistake(0.15, "A fold error is already a mean over its rows, and not a total."),
            ],
        ),
        Value(
            "training_size",
            160,
            mistakes=[
                Mistake(200, "No fit in the cross-validation sees all the rows."),
                Mistake(40, "This is how many rows each fit is tested on."),
                Mistake(199, "That would be leave-one-out."),
            ],
        ),
        Value(
            "left_out_prediction",
            7.5,
            mistakes=[
                Mistake(2.5, "This is the leave-one-out residual. Turn it into a prediction."),
                Mistake(8.5 / 0.6, "The shortcut rescales the residual, and not the fitted value."),
                Mistake(6.25, "Divide the residual by one minus the leverage."),
                Mistake(6.0, "Take the leave-one-out residual from the response."),
                Mistake(9.1, "Leaving a row out makes its residual larger. You made it smaller."),
                Mistake(12.5, "Mind the sign: a residual is the response minus the prediction."),
            ],
        ),
        Value(
            "gcv",
            5.0,
            mistakes=[
                Mistake(3.2 / (1 - 4 / 25) ** 2, "The intercept is a degree of freedom too."),
                Mistake(4.0, "The correction applies to residuals, and the error squares them."),
                Mistake(3.2 * 1.4, "This is the approximation by Cp. Use the definition."),
                Mistake(3.2 / 0.6**2, "GCV uses the mean leverage, and not that of one row."),
            ],
        ),
    ),
    Exercise(
        "kfold",
        Function(
            "kfold",
            kfold(),
            inputs=curve_in_folds,
            forbid=["prederr.cross_validate", "prederr.cv_curve", "sklearn.model_selection"],
            points=2,
            mistakes=[
                Mistake(kfold(combine=lambda L: np.mean([fold.mean() for fold in L])), UNWEIGHTED),
                Mistake(
                    counted_from_zero,
                    "You skipped some folds. Their numbers need not start at 0: `np.unique` "
                    "lists them.",
                ),
                Mistake(
                    kfold(combine=lambda L: np.sqrt(np.concatenate(L).mean())),
                    "You took a square root. The CV error is the mean of the squared losses.",
                ),
                Mistake(
                    kfold(trains_on=np.ones_like),
                    "This is the training error. Each fold needs a fit that has not seen it.",
                ),
                Mistake(
                    kfold(trains_on=np.copy),
                    "You fitted to the fold that is held out. Fit to all the other rows.",
                ),
                Mistake(
                    kfold(combine=lambda L: np.concatenate(L).sum()),
                    "This is the total of the held-out losses, which grows with the rows.",
                ),
            ],
        ),
    ),
    Exercise(
        "ridge",
        Function(
            "ridge_loo",
            ridge(np.diag),
            inputs=regression,
            forbid=["prederr.cross_validate", "prederr.cv_curve", "prederr.Ridge", "sklearn"],
            points=2,
            mistakes=[
                Mistake(
                    lambda X, y, penalty: shortcut(smoother(X, penalty, penalty), y),
                    "You have penalised the intercept along with the slopes.",
                ),
                Mistake(
                    lambda X, y, penalty: shortcut(
                        X @ np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T), y
                    ),
                    "Your fit has no intercept. `X` comes without a column of ones.",
                ),
                Mistake(
                    ridge(lambda S: np.diag(S) - 1 / len(S)),
                    "Your leverages leave out the intercept. Centring does not remove it: each "
                    "response still has a share in the mean.",
                ),
                Mistake(
                    ridge(lambda S: np.diag(S).mean()),
                    "This is GCV. Leave-one-out gives each row its own leverage.",
                ),
                Mistake(
                    ridge(lambda S: 1 - np.sqrt(1 - np.diag(S))),
                    "Correct each residual first, and square it afterwards.",
                ),
                Mistake(ridge(lambda S: 0), "This is the training error, with no correction."),
            ],
        ),
    ),
    Exercise(
        "repeats",
        Function(
            "repeated_se",
            lambda errors: np.sqrt(within_repeats(errors).mean()),
            inputs=fold_errors,
            mistakes=[
                Mistake(
                    lambda errors: within_repeats(errors).mean(),
                    "This is the squared standard error. Take its root.",
                ),
                Mistake(
                    lambda errors: np.sqrt(within_repeats(errors).mean() * errors.shape[1]),
                    "This is the spread of one fold's error. The CV error is a mean of K folds.",
                ),
                Mistake(
                    lambda errors: np.sqrt(errors.var(axis=0, ddof=1).mean() / errors.shape[1]),
                    "You took the variance down the columns. A repeat is a row: check `axis`.",
                ),
                Mistake(
                    lambda errors: errors.std(ddof=1) / np.sqrt(errors.size),
                    f"This is the analyst's formula. {NO_NEW_DATA}",
                ),
                Mistake(
                    lambda errors: np.sqrt(within_repeats(errors).mean() / len(errors)),
                    f"You divided by the number of repeats. {NO_NEW_DATA}",
                ),
                Mistake(
                    lambda errors: errors.mean(axis=1).std(ddof=1),
                    "The spread between repeats measures only the effect of the shuffle. Look at "
                    "the spread between the folds within each repeat.",
                ),
                Mistake(
                    lambda errors: np.sqrt(within_repeats(errors)).mean(),
                    "Close. Average the squared standard errors, and take the root last.",
                ),
                Mistake(
                    lambda errors: np.sqrt(within_repeats(errors, ddof=0).mean()),
                    "Close. A sample variance divides by one less than the count: see `ddof`.",
                ),
            ],
        ),
    ),
    Exercise(
        "crash",
        Value(
            "cv_dealt",
            lambda: crash_errors(INTERLEAVED).mean(),
            mistakes=[
                SEEN,
                Mistake(
                    lambda: crash_errors(INTERLEAVED).sum(),
                    "This is the sum of the fold errors. Take their mean.",
                ),
            ],
        ),
        Value(
            "se_dealt",
            lambda: crash_errors(INTERLEAVED).std(ddof=1) / np.sqrt(7),
            mistakes=[
                Mistake(
                    lambda: crash_errors(INTERLEAVED).std(ddof=1),
                    "This is the spread of one fold's error. The CV error is a mean of seven.",
                ),
                Mistake(
                    lambda: crash_errors(INTERLEAVED).std() / np.sqrt(7),
                    "numpy's `std` divides by K, and the formula by K - 1. Pass `ddof=1`.",
                ),
                Mistake(
                    lambda: crash_errors(INTERLEAVED).std(ddof=1) / np.sqrt(133),
                    "You divided by the root of the number of rows. Count the folds.",
                ),
            ],
        ),
        Value(
            "cv_blocks",
            lambda: crash_errors(BLOCKS).mean(),
            mistakes=[
                SEEN,
                Mistake(
                    lambda: crash_errors(INTERLEAVED).mean(),
                    "These are the interleaved folds again. Rows 0 to 18 make the first block.",
                ),
            ],
        ),
    ),
]
