"""Checks for the exercises on leakage."""

from itertools import combinations

import numpy as np

from prederr.course import Close, Exercise, Function, Mistake, Satisfies, Unordered, Value

LEAKS = {"b", "d", "e", "f"}
OVERLOOKED = {
    "b": "One more step leaks. Whose responses decided which columns are in the table?",
    "d": "One more step leaks. Ask of each column whether it is known on the day of arrival.",
    "e": "One more step leaks. Could each step be done for a patient whose outcome is unknown?",
    "f": "One more step leaks. Can a held-out patient also be among the training rows?",
}
SEVERAL = (
    "Your list is right as far as it goes, but several more steps leak. Ask of each whether it "
    "treats a held-out patient just as a new one would be treated."
)
ROW_BY_ROW = (
    "A step that uses only one patient's own measurements on arrival learns nothing from the "
    "other rows, and can be done for a new patient too."
)


def grouped_rows(rng):
    """Uneven groups in random order. Their labels are all multiples of K."""
    K = int(rng.integers(3, 6))
    labels = K * rng.choice(200, size=rng.integers(2 * K, 4 * K), replace=False)
    return rng.permutation(np.repeat(labels, rng.integers(2, 7, size=len(labels)))), K


def numbered(groups):
    return np.unique(groups, return_inverse=True)[1]


def together(fold, groups):
    return len(set(zip(groups, np.ravel(fold), strict=True))) == len(set(groups))


def fair_folds(fold, _, groups, K):
    fold = np.ravel(fold)
    counts = [len(set(groups[fold == k])) for k in range(K)]
    return together(fold, groups) and set(fold) == set(range(K)) and np.ptp(counts) <= 1


def series(rng):
    K = int(rng.integers(3, 6))
    n = (K + 1) * int(rng.integers(5, 9))
    t = rng.choice(100, size=n, replace=False).astype(float)
    return t, 5 * np.sin(t / 30) + rng.normal(size=n), K


def forward(trains_on=np.less, sort=True, skip=0):
    """The error when block k is predicted from the blocks where `trains_on(block, k)`."""

    def error(t, y, K):
        place = np.argsort(np.argsort(t)) if sort else np.arange(len(t))
        block, losses = place * (K + 1) // len(t), []
        for k in range(1, K + 1 - skip):
            train, out = trains_on(block, k), block == k
            line = np.polyfit(t[train], y[train], 1)
            losses.extend((y[out] - np.polyval(line, t[out])) ** 2)
        return np.mean(losses)

    return error


def customers(rng):
    n = 5 * int(rng.integers(12, 20))
    fold = rng.permutation(n) % 5
    return rng.uniform(18, 80, n), rng.integers(60, size=n), rng.normal(50, 10, n), fold


def encode(postcode, spend, known, unseen):
    """Each row's postcode as the mean spend of the `known` rows there, or else `unseen`."""
    peers = (postcode[:, None] == postcode) & known
    return np.where(peers.any(axis=1), peers @ spend / np.maximum(peers.sum(axis=1), 1), unseen)


def mean_of_means(postcode, spend, known):
    return np.mean([spend[known & (postcode == code)].mean() for code in set(postcode[known])])


def shop(area):
    """The CV error when `area(postcode, spend, training rows)` stands for the postcode."""

    def error(age, postcode, spend, fold):
        losses = []
        for k in np.unique(fold):
            train = fold != k
            X = np.column_stack([np.ones(len(age)), age, area(postcode, spend, train)])
            residuals = spend - X @ np.linalg.lstsq(X[train], spend[train])[0]
            losses.extend(residuals[~train] ** 2)
        return np.mean(losses)

    return error


def warmth():
    from statsmodels.datasets import elnino

    by_month = elnino.load_pandas().data.drop(columns="YEAR").to_numpy()
    return (by_month - by_month[:10].mean(axis=0)).ravel()


def stretch_of_sea(rng):
    """Five years, which are few enough for each training pair to matter."""
    first = rng.integers(600)
    return warmth()[first : first + 60], int(rng.integers(3, 7)), int(rng.integers(16, 24))


def backtest(pairs):
    """A backtest that trains on the first `pairs(t, ahead, start)` pairs."""

    def error(series, ahead, start):
        now, later, errors = series[:-ahead], series[ahead:], []
        for t in range(start, len(now)):
            train = slice(pairs(t, ahead, start))
            errors.append(later[t] - np.polyval(np.polyfit(now[train], later[train], 1), now[t]))
        return np.mean(np.square(errors))

    return error


def naive_error(ahead=6, start=120):
    series = warmth()[start:]
    return np.mean((series[ahead:] - series[:-ahead]) ** 2)


exercises = [
    Exercise(
        "spot",
        Value(
            "leaks",
            sorted(LEAKS),
            compare=Unordered(),
            mistakes=[
                *(Mistake(sorted(LEAKS - {step}), hint) for step, hint in OVERLOOKED.items()),
                *(Mistake(sorted(LEAKS | set(safe)), ROW_BY_ROW) for safe in ("a", "c", "ac")),
                *(
                    Mistake(list(few), SEVERAL)
                    for n in (1, 2)
                    for few in combinations(sorted(LEAKS), n)
                ),
            ],
        ),
        Value(
            "twin_in_training",
            48 / 59,
            mistakes=[
                Mistake(0.8, "Nearly. The held-out row already takes up one place in its fold."),
                Mistake(0.2, "This is about the chance that the two rows share a fold."),
                Mistake(11 / 59, "This is the chance that the two rows share a fold."),
            ],
        ),
    ),
    Exercise(
        "groups",
        Function(
            "group_folds",
            lambda groups, K: numbered(groups) % K,
            inputs=grouped_rows,
            cases=[(np.array(["oak", "elm", "oak", "ash", "fir", "elm", "oak", "yew"]), 2)],
            forbid=["sklearn.model_selection"],
            compare=Satisfies(
                fair_folds,
                "Each row needs a fold from 0 to K - 1, shared with its whole group, and the "
                "folds' numbers of groups may differ by at most one.",
            ),
            points=2,
            mistakes=[
                Mistake(
                    lambda groups, K: np.arange(len(groups)) % K,
                    "Some groups are split between folds. Partition the groups, and let each row "
                    "follow its group.",
                    Satisfies(lambda fold, _, groups, K: not together(fold, groups)),
                ),
                Mistake(
                    lambda groups, K: numbered(groups),
                    "Every group has a fold to itself, which makes more than `K` folds.",
                    Satisfies(
                        lambda fold, _, groups, K: (
                            together(fold, groups) and len(set(fold)) == len(set(groups))
                        )
                    ),
                ),
            ],
        ),
    ),
    Exercise(
        "forward",
        Function(
            "forward_error",
            forward(),
            inputs=series,
            forbid=["prederr.cross_validate", "sklearn.model_selection"],
            points=2,
            mistakes=[
                Mistake(
                    forward(sort=False),
                    "Your blocks follow the order of the rows, which is not the order of time.",
                ),
                Mistake(
                    lambda t, y, K: forward()(np.sort(t), y, K),
                    "You sorted the times and not the responses. `np.argsort` can order both.",
                ),
                Mistake(forward(skip=1), "Your loop stops before the last block."),
                Mistake(
                    lambda t, y, K: forward()(t, y, K) * K / (K + 1),
                    "The first block is never predicted, so leave it out of the mean.",
                ),
                Mistake(
                    forward(np.not_equal),
                    "Your fits use later blocks too. A forecaster has only the past.",
                ),
                Mistake(
                    forward(np.less_equal),
                    "Each of your fits includes the block that it predicts.",
                ),
                Mistake(
                    forward(lambda block, k: block == k - 1),
                    "Each of your fits uses only the block just before. Use all the earlier ones.",
                ),
            ],
        ),
    ),
    Exercise(
        "repair",
        Value(
            "culprit",
            2,
            compare=Close(),
            mistakes=[
                Mistake(
                    1,
                    "This step does use all the rows, but it never sees the response, and least "
                    "squares predicts the same whatever the scale of a column.",
                ),
                Mistake(3, "The fit uses only the training rows. But what is in its columns?"),
                Mistake(4, "The mean over rows is the right summary. The harm is done earlier."),
            ],
        ),
        Function(
            "honest_error",
            shop(lambda code, y, train: encode(code, y, train, y[train].mean())),
            inputs=customers,
            points=3,
            mistakes=[
                Mistake(
                    shop(lambda code, y, train: encode(code, y, True, 0)),
                    "This is still the analyst's number. The postcode means include the spending "
                    "of the held-out customers.",
                ),
                Mistake(
                    shop(
                        lambda code, y, train: np.where(
                            train, encode(code, y, train, 0), encode(code, y, ~train, 0)
                        )
                    ),
                    "You worked out the held-out customers' means from their own spending, which "
                    "the shop does not know yet. Look them up in the training rows.",
                ),
                Mistake(
                    shop(lambda code, y, train: encode(code, y, train, y.mean())),
                    "One small leak is left. The mean that stands in for an unseen postcode "
                    "includes the held-out customers.",
                ),
                Mistake(
                    shop(
                        lambda code, y, train: encode(code, y, train, mean_of_means(code, y, train))
                    ),
                    "The leak is gone, but an unseen postcode gets the mean of the postcodes' "
                    "means. Give it the mean over the training customers.",
                ),
                Mistake(
                    shop(
                        lambda code, y, train: np.where(
                            train, encode(code, y, True, 0), encode(code, y, train, y[train].mean())
                        )
                    ),
                    "The training rows' postcode means still include the held-out customers.",
                ),
                Mistake(
                    shop(lambda code, y, train: encode(code, y, train, 0)),
                    "The leak is gone, but an unseen postcode gets a spend of 0. Give it the "
                    "mean spend of the training customers.",
                ),
            ],
        ),
    ),
    Exercise(
        "backtest",
        Function(
            "backtest",
            backtest(lambda t, ahead, start: t - ahead + 1),
            inputs=stretch_of_sea,
            points=3,
            mistakes=[
                Mistake(
                    backtest(lambda t, ahead, start: t),
                    "The last few pairs that you train on are not complete yet. Leave a gap.",
                ),
                Mistake(
                    backtest(lambda t, ahead, start: t + 1),
                    "You train on the very pair that you forecast.",
                ),
                Mistake(
                    backtest(lambda t, ahead, start: t - ahead),
                    "The gap is one too long. The pair that ends in month t is known.",
                ),
                Mistake(
                    backtest(lambda t, ahead, start: start - ahead + 1),
                    "You fitted the line once. Fit it again each month.",
                ),
                Mistake(
                    backtest(lambda t, ahead, start: None),
                    "You fitted the line to the whole series, future included.",
                ),
            ],
        ),
        Value(
            "naive_error",
            naive_error,
            mistakes=[
                Mistake(
                    lambda: naive_error(ahead=1),
                    "This forecast is one month ahead. It must be made six months before.",
                ),
                Mistake(
                    lambda: naive_error(start=0), "Score the same months as the backtest does."
                ),
                Mistake(
                    lambda: np.mean(warmth()[126:] ** 2),
                    "This forecasts an ordinary month. The naive forecast is the last value seen.",
                ),
            ],
        ),
    ),
]
