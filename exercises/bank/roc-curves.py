"""Exam questions on thresholds and ROC curves."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick

# The cases, and what the positive ones did.
STORIES = [
    ("loans", "defaulted"),
    ("patients", "relapsed"),
    ("customers", "left"),
    ("pumps", "failed"),
]


def _roc_figure(fpr: list[float], tpr: list[float]) -> Figure:
    figure = Figure(figsize=(3.6, 3.6))
    ax = figure.subplots()
    ax.plot(fpr, tpr, "o-", color="black", clip_on=False)
    ax.xaxis.set_major_locator(MultipleLocator(0.1))
    ax.yaxis.set_major_locator(MultipleLocator(0.1))
    ax.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 1), ylim=(0, 1))
    ax.tick_params(labelsize=8)
    ax.grid(color="0.8")
    return figure


def auc_from_pairs(rng: Generator) -> Problem:
    cases, event = pick(rng, STORIES)
    tie, *scores = rng.choice(np.arange(1, 20), 6, replace=False) * 5
    positives, negatives = np.sort([tie, *scores[:2]]), np.sort([tie, *scores[2:]])
    wins = np.sum(positives[:, None] > negatives)
    return Problem(
        "The area under the curve",
        f"A model gives higher scores to the {cases} that it thinks are at risk. The three that "
        f"{event}, which are the positives, scored {', '.join(map(str, positives))}. The four "
        f"others scored {', '.join(map(str, negatives))}. Find the AUC.",
        f"Of the 3 × 4 = 12 pairs of a positive and a negative, the positive scores higher in "
        f"{wins}, and one is tied. A tie counts half, so the AUC is {wins + 0.5} / 12 = "
        f"{(wins + 0.5) / 12:.3g}.",
        answer=(wins + 0.5) / 12,
        mistakes=[
            Mistake(wins / 12, "A tied pair counts half, not nothing."),
            Mistake((wins + 1) / 12, "A tied pair counts half, not one."),
            Mistake((11.5 - wins) / 12, "This counts the pairs in which the negative is higher."),
        ],
    )


def auc_from_a_figure(rng: Generator) -> Problem:
    cases, event = pick(rng, STORIES)
    a, b, c, d = rng.integers([1, 4, 4, 8], [3, 7, 7, 10]) / 10
    fpr, tpr = np.array([0, a, c, 1]), np.array([0, b, d, 1])
    pieces = np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2
    return Problem(
        "Three grades of risk",
        f"A model graded {cases} as at high, medium or low risk. This is its ROC curve for "
        f"finding those that {event}. Each corner is on the grid. Find the AUC.",
        f"The corners are ({a:g}, {b:g}) and ({c:g}, {d:g}). The area is a triangle and two "
        f"trapezoids: {' + '.join(f'{piece:.3g}' for piece in pieces)} = {pieces.sum():.3g}.",
        answer=pieces.sum(),
        mistakes=[
            Mistake(np.diff(fpr) @ tpr[:-1], "This is the area under steps. Add the triangles."),
            Mistake(pieces.sum() - 0.5, "This is only the area above the diagonal."),
        ],
        figure=_roc_figure(list(fpr), list(tpr)),
        alt=f"An ROC curve of straight lines through (0, 0), ({a:g}, {b:g}), ({c:g}, "
        f"{d:g}), (1, 1)",
    )


def precision_from_a_figure(rng: Generator) -> Problem:
    cases, event = pick(rng, STORIES)
    fpr, tpr = rng.integers([1, 6], [4, 10]) / 10
    positives, negatives = rng.integers(3, 12) * 10, rng.integers(4, 15) * 100
    tp, fp = round(tpr * positives), round(fpr * negatives)
    return Problem(
        "A point on the curve",
        f"In a test set, {positives} {cases} {event} and {negatives} did not. A model flags those "
        "at risk, with the threshold that gives the corner of this ROC curve. The corner is "
        "on the grid. Find the precision.",
        f"The point has a false positive rate of {fpr:g} and a true positive rate of {tpr:g}. So "
        f"there are {tp} true positives and {fp} false positives, and the precision is "
        f"{tp} / {tp + fp} = {tp / (tp + fp):.3g}.",
        answer=tp / (tp + fp),
        mistakes=[
            Mistake(tpr, "This is the recall."),
            Mistake(tpr / (tpr + fpr), "This would need classes of equal size. Find the counts."),
        ],
        figure=_roc_figure([0, fpr, 1], [0, tpr, 1]),
        alt=f"An ROC curve of straight lines through (0, 0), ({fpr:g}, {tpr:g}) and (1, 1)",
    )


def cheapest_threshold(rng: Generator) -> Problem:
    cases, event = pick(rng, STORIES)
    alarm, missed = rng.integers(1, 9) * 10, rng.integers(2, 10) * 50
    t = alarm / (alarm + missed)
    return Problem(
        "Where to cut",
        f"From past {cases} that {event}, a model has learned calibrated probabilities. A false "
        f"positive costs {alarm} euros, a false negative costs {missed} euros, and right decisions "
        "cost nothing. Above what probability is it cheapest to flag a case?",
        f"At probability $q$, flagging costs ${alarm}(1 - q)$ on average, and passing costs "
        f"${missed} q$. They are equal at $q = {alarm} / {alarm + missed} = {t:.3g}$.",
        answer=t,
        mistakes=[
            Mistake(
                1 - t, "The costs are the wrong way round: a costly miss lowers the threshold."
            ),
            Mistake(alarm / missed, "These are the odds at the threshold, not the probability."),
            Mistake(0.5, "One half is best only when the two errors cost the same."),
        ],
    )


questions = [auc_from_pairs, auc_from_a_figure, precision_from_a_figure, cheapest_threshold]
