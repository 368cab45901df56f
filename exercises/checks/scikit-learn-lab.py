"""Checks for the lab in scikit-learn.

The answers are worked out without scikit-learn, so they do not depend on its version. A model
here is a function from training predictors, training responses and new rows to predictions.
"""

from functools import cache

import numpy as np
from scipy.special import expit

from prederr.course import Close, Exercise, Mistake, Value
from prederr.datasets import auto

CARS = auto()
X, MPG = CARS.drop(columns="mpg").to_numpy(dtype=float), CARS["mpg"].to_numpy()
ECONOMICAL = MPG >= 30
ROWS = np.arange(len(CARS))
GRID = [1, 2, 5, 10, 20, 50]


def shuffled(rows):
    """The order that `random_state=0` gives. numpy has frozen this generator's stream."""
    return np.random.RandomState(0).permutation(rows)


def holding_out(parts):
    rows = np.concatenate(parts)
    return [(np.setdiff1d(rows, part), part) for part in parts]


def random_folds(rows):
    return holding_out(np.array_split(shuffled(rows), 10))


def blocks(count):
    return holding_out(np.array_split(ROWS, count))


TEST, TRAIN = np.split(shuffled(ROWS), [98])
SPLIT, FOLDS = [(TRAIN, TEST)], random_folds(ROWS)
YEARS = holding_out([ROWS[CARS["year"] == year] for year in CARS["year"].unique()])
FORWARD = [(ROWS[:cut], ROWS[cut : cut + 65]) for cut in range(392 - 5 * 65, 392, 65)]


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def least_squares(X, y, new):
    return with_ones(new) @ np.linalg.lstsq(with_ones(X), y)[0]


def neighbours(k):
    def predict(X, y, new):
        distances = np.sum((new[:, None] - X) ** 2, axis=2)
        return y[np.argsort(distances, axis=1)[:, :k]].mean(axis=1)

    return predict


def logistic(X, y, new):
    """Probabilities by Newton's method, with scikit-learn's default ridge penalty on the slopes."""
    basis, penalty = with_ones(X), np.diag([0] + X.shape[1] * [1])
    beta = np.zeros(basis.shape[1])
    for _ in range(12):
        p = expit(basis @ beta)
        curvature = basis.T * (p * (1 - p)) @ basis + penalty
        beta += np.linalg.solve(curvature, basis.T @ (y - p) - penalty @ beta)
    return expit(with_ones(new) @ beta)


def scaled(model):
    def predict(X, y, new):
        mean, sd = X.mean(axis=0), X.std(axis=0)
        return model((X - mean) / sd, y, (new - mean) / sd)

    return predict


def mse(y, predicted):
    return np.mean((y - predicted) ** 2)


def r2(y, predicted):
    return 1 - mse(y, predicted) / y.var()


def auc(y, score):
    return (1 + np.sign(score[y, None] - score[~y]).mean()) / 2


def accuracy(y, probability):
    return np.mean(y == (probability > 0.5))


def score(model, splits, metric=mse, X=X, y=MPG):
    """The plain mean of the metric over the splits."""
    return np.mean([metric(y[test], model(X[train], y[train], X[test])) for train, test in splits])


def pipeline_score(k, splits):
    return score(scaled(neighbours(k)), splits)


def selected(splits):
    return min(GRID, key=lambda k: pipeline_score(k, splits))


@cache
def nested():
    return np.mean([pipeline_score(selected(random_folds(fold[0])), [fold]) for fold in FOLDS])


def classifier_score(splits, metric):
    return score(scaled(logistic), splits, metric, y=ECONOMICAL)


def counts(threshold=0.25, order=("TP", "FN", "FP", "TN")):
    flagged = scaled(logistic)(X[TRAIN], ECONOMICAL[TRAIN], X[TEST]) > threshold
    actual = ECONOMICAL[TEST]
    cells = {
        "TP": actual & flagged,
        "FN": actual & ~flagged,
        "FP": ~actual & flagged,
        "TN": ~actual & ~flagged,
    }
    return [int(cells[name].sum()) for name in order]


R2 = "This is R², the default score of a regressor. Name the one that you want with `scoring`."
NEGATED = "An MSE is never negative. scikit-learn negates a loss, so that higher is better."
UNSHUFFLED = (
    "These folds are consecutive blocks of rows, and the cars are sorted by year. Neither `cv=10` "
    "nor `KFold(10)` shuffles."
)
RANDOM = "These are the random folds again. Pass the new splitter as `cv`."
# A solver that stops a little sooner or later can swap the ranks of two cars.
AUC_TOLERANCE = Close(rtol=0, atol=0.002)


def scoring_slips(model, splits):
    """The two slips that any call of `cross_val_score` invites."""
    return [
        Mistake(lambda: score(model, splits, r2), R2),
        Mistake(lambda: -score(model, splits), NEGATED),
    ]


exercises = [
    Exercise(
        "split",
        Value(
            "test_mse",
            lambda: score(least_squares, SPLIT),
            mistakes=[
                Mistake(
                    lambda: score(least_squares, SPLIT, r2),
                    "This is R², which is what a regressor's `score` method returns.",
                ),
                Mistake(
                    lambda: score(least_squares, [(TRAIN, TRAIN)]),
                    "This is the training error. Predict the cars that were held out.",
                ),
                Mistake(
                    lambda: score(least_squares, [(ROWS, TEST)]),
                    "You fitted to all the cars, the test set included.",
                ),
            ],
        ),
        Value(
            "baseline_mse",
            mse(MPG[TEST], MPG[TRAIN].mean()),
            mistakes=[
                Mistake(
                    MPG[TEST].var(),
                    "You predicted the test set's own mean, which no model could know.",
                ),
                Mistake(MPG[TRAIN].var(), "This is the baseline's training error."),
            ],
        ),
    ),
    Exercise(
        "folds",
        Value(
            "cv_mse",
            lambda: score(least_squares, FOLDS),
            mistakes=[
                *scoring_slips(least_squares, FOLDS),
                Mistake(lambda: score(least_squares, blocks(10)), UNSHUFFLED),
                Mistake(
                    lambda: score(least_squares, blocks(10), r2),
                    f"Two defaults are in the way. {R2} {UNSHUFFLED}",
                ),
            ],
        ),
    ),
    Exercise(
        "pipeline",
        Value(
            "pipeline_mse",
            lambda: pipeline_score(20, FOLDS),
            mistakes=[
                *scoring_slips(scaled(neighbours(20)), FOLDS),
                Mistake(lambda: pipeline_score(20, blocks(10)), UNSHUFFLED),
                Mistake(
                    lambda: score(neighbours(20), FOLDS),
                    "The predictors are not standardised, so weight decides who is a neighbour.",
                    Close(rtol=0.01),  # the unscaled distances have ties
                ),
                Mistake(
                    lambda: score(neighbours(20), FOLDS, X=X / X.std(axis=0)),
                    "You scaled the whole table before the split, so the scaler saw the held-out "
                    "rows. Put it in a `Pipeline`, and cross-validate that.",
                ),
            ],
        ),
    ),
    Exercise(
        "tuning",
        Value(
            "best_k",
            lambda: selected(FOLDS),
            mistakes=[
                Mistake(
                    lambda: GRID.index(selected(FOLDS)),
                    "This may be `best_index_`, a place in the grid. Look at `best_params_`.",
                ),
                Mistake(
                    lambda: max(GRID, key=lambda k: pipeline_score(k, FOLDS)),
                    "This has the greatest MSE. The scores are negated, so the highest is best.",
                ),
            ],
        ),
        Value(
            "tuned_mse",
            nested,
            points=2,
            mistakes=[
                Mistake(
                    lambda: pipeline_score(selected(FOLDS), FOLDS),
                    "This is the winner's own score, as `best_score_` or a cross-validation of "
                    "`best_estimator_` gives it. It is optimistic. Cross-validate the search.",
                ),
                Mistake(
                    lambda: -pipeline_score(selected(FOLDS), FOLDS),
                    "This is `best_score_`. It is negated, and it is optimistic, because the same "
                    "folds selected the winner. Cross-validate the whole search.",
                ),
                Mistake(
                    lambda: pipeline_score(selected(FOLDS), [(ROWS, ROWS)]),
                    "This is the training error of the refitted model.",
                ),
                Mistake(lambda: -nested(), NEGATED),
            ],
        ),
    ),
    Exercise(
        "years",
        Value(
            "unseen_year_mse",
            lambda: pipeline_score(5, YEARS),
            compare=Close(rtol=0, atol=0.025),  # takes three figures, but not 13 blocks of rows
            mistakes=[
                *scoring_slips(scaled(neighbours(5)), YEARS),
                Mistake(lambda: pipeline_score(5, FOLDS), RANDOM),
                Mistake(
                    lambda: pipeline_score(5, blocks(13)),
                    "These are 13 blocks of rows, and not the 13 years. `cv=13` ignores `groups`.",
                ),
            ],
        ),
        Value(
            "forward_mse",
            lambda: pipeline_score(5, FORWARD),
            mistakes=[
                *scoring_slips(scaled(neighbours(5)), FORWARD),
                Mistake(lambda: pipeline_score(5, FOLDS), RANDOM),
                Mistake(
                    lambda: pipeline_score(5, blocks(5)),
                    "`cv=5` also makes consecutive blocks, but trains on the later ones too.",
                ),
            ],
        ),
    ),
    Exercise(
        "classifier",
        Value(
            "cv_auc",
            lambda: classifier_score(FOLDS, auc),
            compare=AUC_TOLERANCE,
            mistakes=[
                Mistake(
                    lambda: classifier_score(FOLDS, accuracy),
                    "This is accuracy, the default score of a classifier. Set `scoring`.",
                ),
            ],
        ),
        Value(
            "test_auc",
            lambda: classifier_score(SPLIT, auc),
            compare=AUC_TOLERANCE,
            mistakes=[
                Mistake(
                    lambda: classifier_score(SPLIT, lambda y, p: auc(y, 1.0 * (p > 0.5))),
                    "You passed the labels from `predict`. The AUC ranks the probabilities.",
                ),
                Mistake(
                    lambda: 1 - classifier_score(SPLIT, auc),
                    "Column 0 of `predict_proba` is the probability of the negative class.",
                ),
                Mistake(
                    lambda: classifier_score(SPLIT, accuracy),
                    "This is accuracy, which is what a classifier's `score` method returns.",
                ),
            ],
        ),
        Value(
            "counts",
            counts,
            points=2,
            mistakes=[
                Mistake(
                    lambda: counts(order=("TN", "FP", "FN", "TP")),
                    "scikit-learn's matrix is turned round from the book's: it lists the negative "
                    "class first.",
                ),
                Mistake(
                    lambda: counts(order=("TP", "FP", "FN", "TN")),
                    "FN and FP are swapped. The truth is the first argument, and gives the rows.",
                ),
                Mistake(
                    lambda: counts(threshold=0.5),
                    "`predict` cuts at 0.5. Apply your own threshold to `predict_proba`.",
                ),
                Mistake(
                    lambda: counts(0.5, ("TN", "FP", "FN", "TP")),
                    "Two defaults are in the way. `predict` cuts at 0.5, and `confusion_matrix` "
                    "lists the negative class first.",
                ),
            ],
        ),
    ),
]
