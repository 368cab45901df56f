"""Exam questions on bias and variance."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

CASES = ["the rent of one flat", "the yield of one field", "the fuel use of one car"]


def error_at_a_point(rng: Generator) -> Problem:
    case = pick(rng, CASES)
    truth = rng.integers(30, 90)
    bias, sd, noise = rng.choice(np.arange(2, 9), 3, replace=False)
    mean = truth + bias * pick(rng, [-1, 1])
    error = noise**2 + bias**2 + sd**2
    return Problem(
        "The error at one point",
        f"A method predicts {case}. The true mean there is {truth}, and the noise about it has "
        f"standard deviation {noise}. Over many training sets, the method's prediction has mean "
        f"{mean} and standard deviation {sd}. Find its expected squared error for a new response.",
        f"The error is noise + bias² + variance = {noise**2} + {bias**2} + {sd**2} = {error}.",
        answer=error,
        mistakes=[
            Mistake(bias**2 + sd**2, "This is the error about the true mean. Add the noise."),
            Mistake(noise**2 + bias + sd**2, "The bias must be squared."),
            Mistake(noise + bias**2 + sd, "Standard deviations must be squared to give variances."),
        ],
    )


def two_methods(rng: Generator) -> Problem:
    case = pick(rng, CASES)
    truth = rng.integers(30, 90)
    more_bias, more_variance = rng.integers(2, size=2)
    names = [
        [f"A has {a} bias, and {b} variance" for b in ("less", "more")] for a in ("less", "more")
    ]
    right = names[more_bias][more_variance]
    hint = "Bias is the distance from a cloud's centre to the line. Variance is the cloud's width."
    means = truth + np.roll([0, 12 * pick(rng, [-1, 1])], more_bias)
    sds = np.roll([1.5, 5], more_variance)
    figure = Figure(figsize=(4.8, 1.9))
    ax = figure.subplots()
    for height, mean, sd in zip([1, 0], means, sds, strict=True):
        ax.plot(rng.normal(mean, sd, 60), height + rng.uniform(-0.2, 0.2, 60), ".", color="black")
    ax.axvline(truth, linestyle="--", color="0.4")
    ax.set(yticks=[1, 0], yticklabels=["A", "B"], xlabel="Prediction", ylim=(-0.5, 1.5))
    return Problem(
        "Two methods",
        f"Methods A and B each predicted {case} from many different training sets. Each dot is "
        f"one prediction, and the dashed line is the true mean, {truth}. How does A compare with "
        "B, in the size of its bias and in its variance?",
        f"{right}. {hint}",
        answer=right,
        mistakes=wrong_choices(dict.fromkeys([*names[0], *names[1]], hint), right),
        figure=figure,
        alt=f"A's dots spread about {2 * sds[0]:g} each way from {means[0]}, and B's about "
        f"{2 * sds[1]:g} each way from {means[1]}",
    )


def error_of_neighbours(rng: Generator) -> Problem:
    case = pick(rng, CASES)
    k, variance, truth = pick(rng, [2, 4, 5]), rng.integers(2, 9) * 2, rng.integers(20, 50)
    means = truth + rng.integers(-3, 8, k)
    bias = means.mean() - truth
    error = variance + bias**2 + variance / k
    return Problem(
        "The error of nearest neighbours",
        f"The mean of the nearest neighbours' responses predicts {case}, "
        f"where the true mean is {truth}. The predictors are "
        f"fixed, and the noise is independent with variance {variance}. The true means at the "
        f"neighbours that are used are {', '.join(map(str, means))}. Find the expected squared "
        "error for a new response.",
        f"The prediction has mean {means.mean():g}, so its bias is {bias:.3g}. It averages {k} "
        f"responses, so its variance is {variance}/{k}. With the noise, the error is "
        f"{variance} + {bias**2:.4g} + {variance / k:g} = {error:.4g}.",
        answer=error,
        mistakes=[
            Mistake(error - variance, "The new response has noise of its own."),
            Mistake(2 * variance + bias**2, "Averaging k responses divides their variance by k."),
            Mistake(
                variance + np.mean((means - truth) ** 2) + variance / k,
                "Average the true means first, and then square their distance from the truth.",
            ),
        ],
    )


def best_shrinkage(rng: Generator) -> Problem:
    what = pick(rng, ["a drug's effect", "a clock's drift", "a fund's excess return"])
    mean, sd = rng.choice(np.arange(1, 7), 2, replace=False)
    return Problem(
        "A little bias",
        f"One measurement $Y$ of {what} has mean $\\mu$ and variance $\\sigma^2$. We estimate "
        "$\\mu$ by $\\alpha Y$. Derive the mean squared error, "
        "and the $\\alpha$ that minimises it. "
        f"Evaluate that $\\alpha$ for $\\mu = {mean}$ and $\\sigma = {sd}$. Why can an analyst not "
        "simply use it?",
        "The bias is $(\\alpha - 1)\\mu$ and the variance is $\\alpha^2 \\sigma^2$, so the mean "
        "squared error is $(1 - \\alpha)^2 \\mu^2 + \\alpha^2 \\sigma^2$. "
        "Its derivative is zero at "
        f"$\\alpha = \\mu^2 / (\\mu^2 + \\sigma^2)$, "
        f"here **{mean**2 / (mean**2 + sd**2):.3g}**. It "
        "depends on $\\mu$, which is what the analyst is trying to estimate.",
        guide="One point for the mean squared error. One for the best value, with its number. "
        "One for saying that it needs the unknown mean.",
        points=3,
    )


questions = [error_at_a_point, two_methods, error_of_neighbours, best_shrinkage]
