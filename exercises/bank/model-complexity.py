"""Exam questions on model complexity."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

TARGETS = ["electricity demand", "river height", "delivery time", "wheat yield"]


def gap_at_the_best_depth(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    best = rng.integers(2, 5)
    # The test error falls by 1 a step to its least, and then rises. The gap always grows.
    training = (
        rng.integers(1, 4)
        + np.cumsum(np.where(np.arange(7) < best, rng.integers(2, 4), 1)[::-1])[::-1]
    )
    test = training[0] + rng.integers(1, 4) - best + abs(np.arange(7) - best)
    gap = test[best] - training[best]
    figure = Figure(figsize=(4.6, 3.9))
    ax = figure.subplots()
    ax.plot(range(1, 8), test, "s-", color="black")
    ax.plot(range(1, 8), training, "o--", color="0.4")
    ax.set(xlabel="Depth of the tree", ylabel="Mean squared error", ylim=(0, test.max() + 1))
    ax.yaxis.set_major_locator(MultipleLocator(1))
    ax.tick_params(labelsize=8)
    ax.grid(color="0.85")
    return Problem(
        "Two error curves",
        f"Regression trees of several depths predict {what}. One curve is their training error, "
        "and the other is their error on a very large test set. Every point is on the grid. At "
        "the depth that predicts best, how far is the test error above the training error?",
        f"The training error is the curve that keeps falling. The test error is least at depth "
        f"{best + 1}, where it is {test[best]} and the training error is {training[best]}. The "
        f"difference is {gap}.",
        answer=gap,
        mistakes=[
            Mistake(
                test[-1] - training[-1], "This is at the least training error, not test error."
            ),
            Mistake(test[best], "This is the test error itself."),
        ],
        figure=figure,
        alt=f"For depths 1 to 7, one curve is {', '.join(map(str, test))}, and the other is "
        f"{', '.join(map(str, training))}",
    )


def what_to_try_next(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    noise = rng.integers(10, 31)
    # The training and test errors, as multiples of the noise, and the sign of each state.
    states = {
        "It underfits: try a more flexible model": (
            2.4,
            2.5,
            "both errors are far above the noise",
        ),
        "It overfits: regularise, or get more data": (0.3, 2.2, "only the test error is high"),
        "It is nearly as good as these predictors allow": (0.95, 1.08, "both are near the noise"),
        "The test is faulty: look for a leak": (0.25, 0.35, "the test error is below the noise"),
    }
    choices = {name: f"That is so when {state[2]}." for name, state in states.items()}
    right = pick(rng, list(states))
    training, test, _ = states[right]
    return Problem(
        "Reading two errors",
        f"A model predicts {what}. Given the predictors, the noise variance is known to be "
        f"{noise}. The training mean squared error is {training * noise:.1f}, and on a very large "
        f"test set it is {test * noise:.1f}. What should you conclude about the model?",
        f"{right}. {choices[right]} No rule has a true error below the noise variance.",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


def the_best_rule_lies_between(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    training, test = rng.integers(10, 30), rng.integers(35, 60)
    return Problem(
        "Between the two errors",
        f"To predict {what}, $\\hat f$ minimises the training error over a fixed class of rules. "
        "The cases are i.i.d., and $f^*$ is the rule in the class with the least risk. Show that "
        "the expected training error of $\\hat f$ is at most the risk of $f^*$, which is at most "
        f"the expected test error of $\\hat f$. "
        f"If the expected training error is {training}, and the "
        f"expected test error is {test}, what is the most by which unlimited data could "
        f"lower the test error, within this class?",
        "On every training set, $\\hat f$ has a training error no larger than that of $f^*$. Since "
        "$f^*$ does not depend on the data, its expected training error is its risk. That gives "
        "the first inequality. On every training set $\\hat f$ is in the class, so its risk is at "
        "least that of $f^*$. That gives the second. No rule in the class has a risk below "
        f"{training}, so the most is **{test - training}**.",
        guide="One point for each inequality, with its reason. One for the number.",
        points=3,
    )


questions = [gap_at_the_best_depth, what_to_try_next, the_best_rule_lies_between]
