"""Exam questions on proper scoring rules."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

EVENTS = ["it will rain", "a flight will be late", "the home team will win", "a loan will default"]


def score_of_forecasts(rng: Generator) -> Problem:
    event = pick(rng, EVENTS)
    q = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], 3, replace=False)
    y = rng.permutation([1, 0, rng.integers(2)])
    on_truth = np.where(y, q, 1 - q)
    losses = {"Brier score": (1 - on_truth) ** 2, "log loss": -np.log(on_truth)}
    name = pick(rng, list(losses))
    answer = losses[name].mean()
    formula = "$(y - q)^2$" if name == "Brier score" else "$-[y \\log q + (1 - y) \\log(1 - q)]$"
    return Problem(
        "Scoring probabilities",
        f"On three occasions a forecaster gives the probability that {event} as "
        f"{', '.join(map(str, q))}. The outcomes are "
        f"{', '.join('yes' if each else 'no' for each in y)}. Find the mean {name}.",
        f"Each loss is {formula}, where $y$ is 1 for yes and 0 for no. The three losses are "
        f"{', '.join(f'{loss:.4g}' for loss in losses[name])}, and their mean is {answer:.3g}.",
        answer=answer,
        mistakes=[
            Mistake(3 * answer, "This is the sum, not the mean."),
            Mistake(np.mean(1 - on_truth), "This is the mean absolute error, which is not proper."),
            Mistake(-np.log10(on_truth).mean(), "This is the log loss with logarithms to base 10."),
        ],
    )


def calibration_plot(rng: Generator) -> Problem:
    event = pick(rng, EVENTS)
    size = rng.uniform(1.9, 2.4)
    # How the true log odds follow from the forecast's: slope, intercept, and what that looks like.
    faults = {
        "They are overconfident: too near to 0 and to 1": (1 / size, 0, "flatter than"),
        "They are underconfident: too near to one half": (size, 0, "steeper in the middle than"),
        "They are too high, over the whole range": (1, -size / 2, "wholly below"),
        "They are too low, over the whole range": (1, size / 2, "wholly above"),
    }
    choices = {
        name: f"Then the curve is {fault[2]} the diagonal." for name, fault in faults.items()
    }
    right = pick(rng, list(faults))
    slope, intercept, _ = faults[right]
    forecast = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
    observed = 1 / (1 + np.exp(-intercept - slope * np.log(forecast / (1 - forecast))))
    figure = Figure(figsize=(3.3, 3.3))
    ax = figure.subplots()
    ax.plot(forecast, observed, "o-", color="black")
    ax.plot([0, 1], [0, 1], "--", color="0.5")
    ax.set(xlabel="Forecast probability", ylabel="Observed frequency", xlim=(0, 1), ylim=(0, 1))
    return Problem(
        "A calibration plot",
        f"A model forecasts whether {event}. This is its calibration plot on a very large test "
        "set. What is wrong with its probabilities?",
        f"{right}. {choices[right].replace('Then the', 'The')} For example, a forecast of 0.9 "
        f"comes true with frequency {observed[-1]:.2f}, and one of 0.1 with {observed[0]:.2f}.",
        answer=right,
        mistakes=wrong_choices(choices, right),
        figure=figure,
        alt=f"Forecasts of 0.1, 0.5 and 0.9 have the frequencies "
        f"{', '.join(f'{p:.2f}' for p in observed[::2])}",
    )


def brier_is_proper(rng: Generator) -> Problem:
    event = pick(rng, EVENTS)
    eta, q = rng.choice(np.arange(1, 10), 2, replace=False) / 10
    return Problem(
        "Does honesty pay?",
        f"The true probability that {event} is $\\eta$, and a forecaster says $q$. Write down the "
        "expected Brier score, and show that it is least at $q = \\eta$ and nowhere else. By how "
        f"much does it exceed its least value when $\\eta = {eta:g}$ and $q = {q:g}$?",
        "The expected score is $\\eta (1 - q)^2 + (1 - \\eta) q^2$. Expanding and completing the "
        "square gives $(q - \\eta)^2 + \\eta (1 - \\eta)$. "
        "The first term is zero at $q = \\eta$ and "
        f"positive elsewhere, and the second has no $q$. The excess is **{(q - eta) ** 2:.3g}**.",
        guide="One point for the expected score. One for its unique minimum, by completing the "
        "square or by calculus. One for the number.",
        points=3,
    )


questions = [score_of_forecasts, calibration_plot, brier_is_proper]
