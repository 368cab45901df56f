"""Exam questions on linear smoothers."""

import numpy as np
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick

PAIRS = [
    ("a tree's age", "its height"),
    ("a dose", "the response"),
    ("a car's age", "its repair bill"),
]


def nearest_neighbours(rng: Generator) -> Problem:
    predictor, response = pick(rng, PAIRS)
    x, y = np.sort(rng.choice(np.arange(1, 21), 6, replace=False)), rng.integers(10, 60, 6)
    x0, k = rng.integers(4, 16) + 0.2, int(rng.integers(2, 5))
    order = np.argsort(abs(x - x0))
    near = np.sort(order[:k])
    return Problem(
        "A prediction by neighbours",
        f"Here $x$ is {predictor} and $y$ is {response}. The training cases $(x, y)$ are "
        f"{', '.join(f'({a}, {b})' for a, b in zip(x, y, strict=True))}. Find the prediction of "
        f"$k$ nearest neighbours at $x = {x0:g}$, with $k = {k}$.",
        f"The nearest values of $x$ are {', '.join(map(str, x[near]))}. Each has the weight "
        f"1/{k}, so the prediction is ({' + '.join(map(str, y[near]))}) / {k} = "
        f"{y[near].mean():.4g}.",
        answer=y[near].mean(),
        mistakes=[
            Mistake(x[near].mean(), "This averages the predictor. Average the responses."),
            Mistake(y.mean(), "This averages every case, not only the nearest."),
        ],
    )


def weight_in_a_line(rng: Generator) -> Problem:
    predictor, response = pick(rng, PAIRS)
    centre = rng.integers(8, 15)
    inner, outer = np.sort(rng.choice(np.arange(1, 7), 2, replace=False))
    x = centre + np.array([-outer, -inner, 0, inner, outer])
    spread = 2 * (inner**2 + outer**2)
    distance = pick(rng, [inner, outer])
    leverage = 1 / 5 + distance**2 / spread
    return Problem(
        "One response moves",
        f"Here $x$ is {predictor} and $y$ is {response}. A line, with an intercept, is fitted by "
        f"least squares to five cases at $x$ = {', '.join(map(str, x))}. If the response at "
        f"$x = {centre + distance}$ goes up by one, how far does the fitted value there go up?",
        "By the leverage, $1/n + (x_i - \\bar x)^2 / \\sum_j (x_j - \\bar x)^2$. "
        "The mean of $x$ is "
        f"{centre}, so this is 1/5 + {distance**2}/{spread} = {leverage:.3g}.",
        answer=leverage,
        mistakes=[
            Mistake(leverage - 1 / 5, "The intercept moves too, which adds 1/n."),
            Mistake(1 / 5, "This is how far the mean moves. The slope changes too."),
            Mistake(2 / 5, "This is the mean leverage, not the leverage of this case."),
        ],
    )


def matching_edf(rng: Generator) -> Problem:
    predictor, response = pick(rng, PAIRS)
    degree, k = rng.integers(2, 8), rng.integers(3, 13) * 5
    n = k * (degree + 1)
    return Problem(
        "Equally flexible",
        f"Here $x$ is {predictor} and $y$ is {response}. There are {n} cases, with distinct $x$. "
        f"One analyst fits a polynomial of degree {degree} by least squares. Another uses $k$ "
        "nearest neighbours. Which $k$ gives the same effective degrees of freedom?",
        f"The polynomial has {degree + 1} coefficients, so its edf is {degree + 1}. Each case is "
        f"its own neighbour, with weight $1/k$, so the neighbours' edf is $n/k$. Hence "
        f"$k = {n}/{degree + 1} = {k}$.",
        answer=k,
        mistakes=[
            Mistake(n / degree, "The polynomial's intercept counts too."),
            Mistake(degree + 1, "More neighbours give fewer degrees of freedom, not more."),
        ],
    )


questions = [nearest_neighbours, weight_in_a_line, matching_edf]
