"""Checks for the exercises on the curse of dimensionality."""

import numpy as np
from scipy.stats import chi2

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Value

NOISE = 0.3**2


def unrounded(inside, chance):
    return np.log1p(-chance) / np.log1p(-inside)


def close_inputs(rng):
    return (
        round(rng.uniform(0.3, 0.5), 2),
        int(rng.integers(3, 7)),
        round(rng.uniform(0.6, 0.99), 2),
    )


def hill(n, p, *_):
    """The bias of the nearest response, and the variance of f there, by integration."""
    shares = (np.arange(4000) + 0.5) / 4000
    heights = np.exp(-chi2.isf(shares ** (1 / n), p) / 2)  # all n exceed this quantile
    return heights.mean() - 1, heights.var()


def hill_parts(parts):
    """A function of the exercise's arguments, from one of the bias and the variance of f."""
    return lambda *arguments: np.array(parts(*hill(*arguments)))


def hill_se(n, p, reps, seed):
    bias, spread = hill(n, p)
    variance = spread + NOISE
    return np.array([2 * abs(bias) * np.sqrt(variance), np.sqrt(2) * variance]) / np.sqrt(reps)


def hill_inputs(rng):
    return int(rng.integers(20, 41)), int(rng.integers(4, 7)), 4000, int(rng.integers(10**6))


def halving(name, p, *mistakes):
    exponent = 4 / (4 + p)
    return Value(
        name,
        2 ** (1 / exponent),
        mistakes=[
            Mistake(2**exponent, "The exponent is upside down. Solve for the factor in n."),
            Mistake(1 / exponent, "The factor is 2 raised to a power. You have found the power."),
            Mistake(4 ** (1 / exponent), "This halves the root of the MSE, not the MSE."),
            *mistakes,
        ],
    )


SPECS = pe.datasets.auto()[["displacement", "horsepower", "weight", "acceleration"]]


def middling(ends="both"):
    return SPECS.apply(
        lambda column: column.between(*column.quantile([0.25, 0.75]), inclusive=ends)
    )


exercises = [
    Exercise(
        "twelve",
        Value(
            "edge",
            0.05 ** (1 / 12),
            mistakes=[
                Mistake(0.05, "This is the cube's volume. What edge gives that volume?"),
                Mistake(0.05 / 12, "A volume is the product of the edges, not their sum."),
                Mistake(0.95 ** (1 / 12), "This cube holds 95% of the population."),
            ],
        ),
        Value(
            "share_extreme",
            1 - 0.8**12,
            mistakes=[
                Mistake(0.8**12, "This is the share with no extreme predictor."),
                Mistake(0.2**12, "This is the share with all twelve extreme. One is enough."),
                Mistake(1 - 0.9**12, "Each predictor has two extremes, one at each end."),
            ],
        ),
        Value(
            "quadratic_terms",
            91,
            mistakes=[
                Mistake(25, "This is the additive quadratic. A full one has products too."),
                Mistake(90, "Count the constant too."),
                Mistake(79, "Count the squares too."),
                Mistake(157, "You counted each product twice, once in each order."),
            ],
        ),
    ),
    Exercise(
        "close",
        Function(
            "cases_needed",
            lambda r, p, chance: int(np.ceil(unrounded(r**p, chance))),
            inputs=close_inputs,
            cases=[(0.9, 1, 0.6)],
            points=2,
            mistakes=[
                Mistake(
                    lambda r, p, chance: int(unrounded(r**p, chance)),
                    "You rounded down, so the probability falls just short.",
                ),
                Mistake(
                    lambda r, p, chance: round(unrounded(r**p, chance)),
                    "Rounding to the nearest whole number can leave the probability just short.",
                ),
                Mistake(
                    lambda r, p, chance: unrounded(r**p, chance),
                    "The number of cases is a whole number.",
                ),
                Mistake(
                    lambda r, p, chance: int(np.ceil(unrounded(r**p, 1 - chance))),
                    "You used `chance` as the probability that no case is close.",
                ),
                Mistake(
                    lambda r, p, chance: int(np.ceil(chance / r**p)),
                    "You added the cases' probabilities, which gives the expected number that are "
                    "close. Start from the probability that none is.",
                ),
            ],
        ),
    ),
    Exercise(
        "hill",
        Function(
            "nearest_parts",
            hill_parts(lambda bias, spread: (bias**2, spread + NOISE)),
            inputs=hill_inputs,
            trials=3,
            compare=MonteCarlo(hill_se),
            forbid=["prederr.bias_variance"],
            points=2,
            mistakes=[
                Mistake(
                    hill_parts(lambda bias, spread: (bias**2, spread)),
                    "Your variance has little or no noise in it. Copy the nearest case's response, "
                    "not the truth there, and give `rng.normal` the standard deviation.",
                ),
                Mistake(
                    hill_parts(lambda bias, spread: (bias**2, NOISE)),
                    "This variance is the noise alone. Draw new predictors for each training set.",
                ),
                Mistake(
                    hill_parts(lambda bias, spread: (bias**2 + spread + NOISE, spread + NOISE)),
                    "Your squared bias is the MSE. Average the predictions before you square.",
                ),
                Mistake(
                    hill_parts(lambda bias, spread: (bias, spread + NOISE)),
                    "Your first number is the bias. Square it.",
                    compare=Close(rtol=0.2),
                ),
                Mistake(
                    hill_parts(lambda bias, spread: ((bias + 1) ** 2, spread + NOISE)),
                    "You measured the bias from 0. What is the truth at the origin?",
                    compare=Close(rtol=0.2),
                ),
            ],
        ),
    ),
    Exercise(
        "halving",
        halving("factor_one", 1, Mistake(2.0, "This is the factor for a parametric model.")),
        halving("factor_twenty", 20, Mistake(2.0**11, "This is the factor for smoothness 1.")),
        halving(
            "factor_additive",
            1,
            Mistake(64.0, "An additive truth is a sum of curves, each in one predictor."),
            Mistake(20 * 2**1.25, "Twenty curves multiply the error, but leave its rate alone."),
        ),
    ),
    Exercise(
        "ordinary",
        Value(
            "middling_share",
            middling().all(axis=1).mean(),
            mistakes=[
                Mistake(
                    middling().any(axis=1).mean(),
                    "These are middling in at least one. We want all four.",
                ),
                Mistake(
                    middling("neither").all(axis=1).mean(),
                    "Include the cars that lie on a quartile.",
                ),
            ],
        ),
        Value(
            "if_independent",
            middling().mean().prod(),
            mistakes=[
                Mistake(
                    0.5**4,
                    "Ties put a little over half in each range. Use the four actual shares.",
                ),
                Mistake(
                    middling().mean().mean(),
                    "This is the mean of the four shares. Independent chances multiply.",
                ),
            ],
        ),
    ),
]
