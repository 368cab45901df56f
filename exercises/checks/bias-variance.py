"""Checks for the exercises on bias and variance."""

from functools import cache

import numpy as np
import pandas as pd

import prederr as pe
from prederr.course import Exercise, Function, Mistake, Satisfies, Value

EDFS, SAMPLES, LONG_RUN = np.arange(5, 25), 500, 4000
POINTS = [0.2, 0.5]
SQUARED_FIRST = (
    "Your squared bias is the MSE, which includes the variance. Average the predictions first, "
    "and square afterwards."
)


def split(predictions, truth, ddof=0):
    bias2 = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return bias2, np.mean(predictions.var(axis=0, ddof=ddof))


def split_corrected(predictions, truth):
    """As `prederr.bias_variance` does it."""
    bias2, variance = split(predictions, truth, ddof=1)
    return bias2 - variance / len(predictions), variance


def split_mistakes(wrong, hint):
    """The same mistake under either divisor, from a function of (predictions, truth, ddof)."""
    return [
        Mistake(lambda predictions, truth: wrong(predictions, truth, 0), hint),
        Mistake(lambda predictions, truth: wrong(predictions, truth, 1), hint),
    ]


def simulated_fits(rng):
    truth = rng.normal(size=4).round(1)
    return rng.normal(truth + rng.normal(size=4), 0.7, size=(7, 4)).round(1), truth


@cache
def long_run():
    """The Doppler experiment's predictions: edfs by samples by points."""
    return pe.bias_variance(
        pe.SmoothingSpline(),
        pe.populations.doppler(),
        n=50,
        at=POINTS,
        over={"edf": EDFS},
        reps=LONG_RUN,
        rng=0,
    )


def predictions_at(x0):
    return long_run().predictions[:, :, POINTS.index(x0)]


def moments(x0):
    """Each edf's bias and variance, and how far a student's estimates may stray from them."""
    predictions = predictions_at(x0)
    squares = (predictions - predictions.mean(axis=1, keepdims=True)) ** 2
    bias = predictions.mean(axis=1) - long_run().truth[POINTS.index(x0)]
    width = 5 * np.sqrt(1 / SAMPLES + 1 / LONG_RUN)
    # A rare sample throws the spline far off, so an estimated variance has a long upper tail.
    variance_slack = 1.6 * width * squares.std(axis=1)
    return bias, squares.mean(axis=1), width * predictions.std(axis=1), variance_slack


def long_table(predictions):
    return pd.DataFrame({"edf": np.repeat(EDFS, SAMPLES), "prediction": predictions.ravel()})


def numeric(table, *columns):
    """Those columns as floats. A cell may hold an array of one number, as `predict` returns."""
    table = pd.DataFrame(table)
    table = table if "edf" in table else table.reset_index()
    return table[list(columns)].map(lambda cell: float(np.squeeze(cell)))


def by_edf(fits):
    return numeric(fits, "edf", "prediction").groupby("edf")["prediction"]


def same_fits(got, expected):
    """Whether two tables of predictions agree in size, and in each edf's mean and spread."""
    ours, theirs = (by_edf(table).agg(["size", "mean", "std"]) for table in (got, expected))
    allowed = 5 * np.hypot(ours["std"], theirs["std"]) / np.sqrt(SAMPLES) + 1e-9
    return (
        list(ours.index) == list(EDFS)
        and (ours["size"] == SAMPLES).all()
        and (abs(ours["mean"] - theirs["mean"]) <= allowed).all()
        and np.allclose(ours["std"], theirs["std"], rtol=0.4, atol=1e-9)
    )


def summary(name, x0, other):
    """A part that asks for the table of squared bias and variance at x0."""

    def table(columns, at=x0):
        def made():
            bias2, variance = columns(*moments(at)[:2])
            return pd.DataFrame({"edf": EDFS, "bias2": bias2, "variance": variance})

        return made

    def agrees(got, expected):
        got = numeric(got, "edf", "bias2", "variance").sort_values("edf")
        bias, _, bias_slack, variance_slack = moments(x0)
        # The square of an estimate within `bias_slack` of `bias` is within this of its square.
        slack = {"bias2": bias_slack * (2 * abs(bias) + bias_slack), "variance": variance_slack}
        return list(got["edf"]) == list(EDFS) and all(
            (abs(got[column].to_numpy() - np.asarray(expected[column])) <= allowed).all()
            for column, allowed in slack.items()
        )

    def right(bias, variance):
        return bias**2, variance

    return Value(
        name,
        table(right),
        compare=Satisfies(
            agrees,
            "It should have a row for each edf from 5 to 24 and the columns `edf`, `bias2` and "
            f"`variance`, from {SAMPLES} samples, at x = {x0}.",
        ),
        mistakes=[
            Mistake(table(lambda bias, variance: (bias**2 + variance, variance)), SQUARED_FIRST),
            Mistake(table(lambda bias, variance: (bias, variance)), "Square the bias."),
            Mistake(
                table(lambda bias, variance: (bias**2, np.sqrt(variance))),
                "Your variance column holds standard deviations.",
            ),
            Mistake(table(right, at=other), f"This is the table at x = {other}."),
        ],
    )


MPG = pe.datasets.auto().set_index("cylinders")["mpg"]
ENGINES = MPG.groupby("cylinders")
TOTAL, WITHIN = MPG.var(ddof=0), np.average(ENGINES.var(ddof=0), weights=ENGINES.size())
UNWEIGHTED = "This counts each number of cylinders once. Average over the cars."


exercises = [
    Exercise(
        "neighbours",
        Value(
            "squared_bias",
            25 / 9,
            mistakes=[
                Mistake(5 / 3, "This is the bias. Square it."),
                Mistake(17 / 3, "You squared each neighbour's f(x). Average first, then square."),
                Mistake((14 / 3) ** 2, "The training case at 0 is one of the three nearest."),
                Mistake(1, "The average prediction is the mean of f, not f at the mean of x."),
            ],
        ),
        Value(
            "variance",
            4 / 3,
            mistakes=[
                Mistake(2 / 3, "The noise has a standard deviation of 2. What is its variance?"),
                Mistake(26 / 9, "This is the spread of f over the neighbours, which are fixed."),
                Mistake(4 / 9, "Each of the three responses adds its own share of variance."),
                Mistake(4, "This is the variance of one response. The prediction averages three."),
            ],
        ),
        Value(
            "expected_error",
            4 + 25 / 9 + 4 / 3,
            mistakes=[
                Mistake(25 / 9 + 4 / 3, "This is the MSE. A new response has noise of its own."),
                Mistake(2 + 25 / 9 + 4 / 3, "The noise term is a variance, not a deviation."),
            ],
        ),
    ),
    Exercise(
        "divisor",
        Function(
            "variance_mse",
            lambda n, c: ((n - 1) / c - 1) ** 2 + 2 * (n - 1) / c**2,
            inputs=lambda rng: (int(rng.integers(4, 15)), round(rng.uniform(3, 20), 1)),
            mistakes=[
                Mistake(lambda n, c: 2 * (n - 1) / c**2, "This is the variance. Add the bias²."),
                Mistake(
                    lambda n, c: ((n - 1) / c - 1) ** 2 + 2 * (n - 1) / c,
                    "Dividing a quantity by c divides its variance by the square of c.",
                ),
                Mistake(
                    lambda n, c: (n - 1) / c - 1 + 2 * (n - 1) / c**2,
                    "The bias enters the MSE squared.",
                ),
            ],
        ),
        Value(
            "best_divisor",
            11.0,
            mistakes=[
                Mistake(9, "This divisor has no bias. A little bias can pay."),
                Mistake(10, "This is the maximum likelihood divisor. Is its MSE the least?"),
            ],
        ),
    ),
    Exercise(
        "decompose",
        Function(
            "decompose",
            split,
            inputs=simulated_fits,
            also=[lambda predictions, truth: split(predictions, truth, ddof=1), split_corrected],
            points=2,
            mistakes=[
                *split_mistakes(
                    lambda p, truth, ddof: (np.mean((p - truth) ** 2), split(p, truth, ddof)[1]),
                    SQUARED_FIRST,
                ),
                *split_mistakes(
                    lambda p, truth, ddof: (np.mean(p - truth) ** 2, split(p, truth, ddof)[1]),
                    "You averaged the bias over the points before squaring, so biases of opposite "
                    "signs cancel.",
                ),
                *split_mistakes(
                    lambda p, truth, ddof: (split(p, truth)[0], p.var(ddof=ddof)),
                    "Your variance includes the rise and fall of the curve from point to point. "
                    "Take it at each point, across the training sets.",
                ),
            ],
        ),
    ),
    Exercise(
        "doppler",
        Value(
            "fits",
            lambda: long_table(predictions_at(0.2)[:, :SAMPLES]),
            compare=Satisfies(
                same_fits,
                "It should have the columns `edf` and `prediction`, with 500 predictions at "
                "x = 0.2 for each edf from 5 to 24, from samples of 50.",
            ),
            mistakes=[
                Mistake(
                    lambda: long_table(predictions_at(0.2)[:, [0] * SAMPLES]),
                    "Each edf gives the same prediction 500 times. Draw a new sample each time "
                    "round, and do not reset the seed inside the loop.",
                    compare=Satisfies(lambda got, expected: by_edf(got).std().max() < 1e-9),
                ),
                Mistake(
                    lambda: long_table(predictions_at(0.5)[:, :SAMPLES]),
                    "These are the predictions at x = 0.5. Keep those at 0.2 in `fits`.",
                ),
            ],
        ),
        summary("fast_wave", 0.2, other=0.5),
        summary("slow_wave", 0.5, other=0.2),
        Value(
            "best_edf",
            14,
            # The curve is so flat at the bottom that 500 samples cannot tell these apart.
            also=[11, 12, 13, 15, 16, 17, 18],
            mistakes=[
                Mistake(
                    8,
                    "Two slips give a number this low. The chapter's grid starts at 0, and this "
                    "X does not. And `idxmin` gives a row's label, which may not be its edf.",
                    compare=Satisfies(lambda got, expected: 7 <= got <= 10),
                ),
                Mistake(5, "This has the least variance. Add the squared bias, averaged over X."),
                Mistake(24, "This has the least squared bias. Add the variance."),
            ],
        ),
    ),
    Exercise(
        "cars",
        Value(
            "cars_noise",
            WITHIN,
            mistakes=[
                Mistake(
                    TOTAL,
                    "This is all the variance of mpg. The noise is what the cylinders leave.",
                ),
                Mistake(ENGINES.var(ddof=0).mean(), UNWEIGHTED),
            ],
        ),
        Value(
            "cars_bias2",
            TOTAL - WITHIN,
            mistakes=[
                Mistake(
                    TOTAL,
                    "You measured from each response, which adds the noise. Measure from f.",
                ),
                Mistake(
                    0, "The biases cancel if you average over the cars first. Square, then average."
                ),
                Mistake(np.mean((ENGINES.mean() - MPG.mean()) ** 2), UNWEIGHTED),
            ],
        ),
        Value(
            "cars_variance",
            TOTAL / 10,
            mistakes=[
                Mistake(
                    WITHIN / 10,
                    "This holds the ten cars' cylinders fixed. They are drawn at random too.",
                ),
                Mistake(MPG.var() / 10, "The table is the population, so divide by 392, not 391."),
                Mistake(TOTAL, "This is the variance of one car. The prediction averages ten."),
            ],
        ),
    ),
]
