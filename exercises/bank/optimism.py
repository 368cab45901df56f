"""Exam questions on the optimism of the training error."""

import math

from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick

RESPONSES = ["crop yields", "journey times", "exam marks", "house prices"]


def in_sample_error(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    n, p, variance = pick(rng, [20, 25, 40, 50]), rng.integers(3, 10), rng.integers(6, 21)
    training = variance - rng.integers(1, 4)
    optimism = 2 * variance * (p + 1) / n
    return Problem(
        "Correcting a training error",
        f"Least squares is fitted to {n} {what}, with {p} predictors and an intercept. Its "
        f"training mean squared error is {training}. The noise variance is known to be {variance}. "
        "Estimate the in-sample error without bias, as Mallows' $C_p$ does.",
        f"The fit has {p + 1} coefficients. The expected optimism is $2 \\sigma^2 \\cdot {p + 1} / "
        f"{n} = {optimism:.4g}$, so the estimate is {training} + {optimism:.4g} = "
        f"{training + optimism:.4g}.",
        answer=training + optimism,
        mistakes=[
            Mistake(training + 2 * variance * p / n, "The intercept counts as a coefficient."),
            Mistake(training + optimism / 2, "The optimism has a factor of 2."),
            Mistake(optimism, "This is the optimism. Add it to the training error."),
        ],
    )


def criterion_of_two_models(rng: Generator) -> Problem:
    what = pick(rng, ["default", "relapse", "resignation", "a late delivery"])
    n, small, extra = rng.integers(2, 10) * 50, rng.integers(2, 6), rng.integers(2, 6)
    loglik, gain = -round(0.5 * n) - rng.integers(10), rng.integers(3, 16)
    prices = {"AIC": 2, "BIC": math.log(n)}
    name, other = rng.permutation(list(prices))
    change = extra * prices[name] - 2 * gain
    return Problem(
        "Are the extra terms worth it?",
        f"Two logistic regressions for {what} are fitted to the same {n} cases. The smaller has "
        f"{small} parameters, and its maximised log-likelihood is ${loglik}$. The larger has "
        f"{small + extra}, and ${loglik + gain}$. Find the larger model's {name} minus the "
        "smaller model's, on the scale of minus twice the total log-likelihood.",
        f"Minus twice the log-likelihood falls by {2 * gain}. {name} charges {prices[name]:.4g} "
        f"for each of the {extra} further parameters. The difference is ${change:.3g}$, so "
        f"{name} {'prefers' if change < 0 else 'does not prefer'} the larger model.",
        answer=change,
        mistakes=[
            Mistake(-change, "This is the smaller model's minus the larger's."),
            Mistake(change + gain, "The log-likelihood is multiplied by minus 2."),
            Mistake(extra * prices[other] - 2 * gain, f"This is the difference in {other}."),
        ],
    )


def expected_training_error(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    n, degree, sd = pick(rng, [10, 16, 20, 25]), rng.integers(2, 6), rng.integers(2, 8)
    share = (degree + 1) / n
    return Problem(
        "How low will it be?",
        f"The true mean of {n} {what} is a straight line in one fixed predictor. The noise is "
        f"independent, with standard deviation {sd}. A polynomial of degree {degree} is fitted by "
        "least squares. Find its expected training mean squared error.",
        f"The model has no bias, and $d = {degree + 1}$ coefficients. Its in-sample error is "
        "$\\sigma^2 (1 + d/n)$ and its optimism is $2 \\sigma^2 d/n$. That leaves "
        f"$\\sigma^2 (1 - d/n) = {sd**2} (1 - {degree + 1}/{n}) = {sd**2 * (1 - share):.4g}$.",
        answer=sd**2 * (1 - share),
        mistakes=[
            Mistake(sd**2 * (1 + share), "This is the in-sample error."),
            Mistake(sd**2 * (1 - degree / n), "The intercept counts as a coefficient."),
            Mistake(sd**2, "The fit follows some of the noise, so it does better than this."),
        ],
    )


def optimism_of_group_means(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    groups, size, variance = rng.integers(3, 9), pick(rng, [2, 4, 5, 8]), rng.integers(3, 13)
    return Problem(
        "Predicting by a group's mean",
        f"There are $n$ {what}, in $G$ fixed groups of $m$ each. They are independent, with "
        "variance $\\sigma^2$. Each is predicted by the mean of its own group. Find the covariance "
        "of a fitted value with its own response, and hence the expected optimism under squared "
        f"loss. Evaluate it for $G = {groups}$, $m = {size}$ and $\\sigma^2 = {variance}$.",
        "A fitted value is $Y_i / m$ plus terms that are independent of $Y_i$, so the covariance "
        "is $\\sigma^2 / m$. The expected optimism is $2/n$ times the sum of the $n$ covariances, "
        f"which is $2 \\sigma^2 / m$, or $2 \\sigma^2 G / n$. "
        f"Here it is **{2 * variance / size:.3g}**.",
        guide="One point for the covariance, with its reason. One for using the covariance "
        "formula for the optimism. One for the number.",
        points=3,
    )


questions = [
    in_sample_error,
    criterion_of_two_models,
    expected_training_error,
    optimism_of_group_means,
]
