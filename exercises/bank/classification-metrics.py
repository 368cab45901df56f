"""Exam questions on classification metrics."""

from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

# The classifier, its cases, and what a positive case is.
STORIES = [
    ("A filter", "messages", "spam"),
    ("A blood test", "patients", "ill"),
    ("A bank's model", "payments", "fraudulent"),
    ("A camera", "welds", "cracked"),
]


def _counts(rng: Generator) -> tuple[str, int, int, int, int]:
    model, cases, positive = pick(rng, STORIES)
    tp, fn, fp, tn = rng.integers([20, 5, 10, 120], [70, 40, 60, 400])
    text = (
        f"{model} flags the {cases} that it takes to be {positive}, which is the positive class. "
        f"These are its counts on a test set.\n\n| | Flagged | Not flagged |\n|---|---|---|\n"
        f"| Truly {positive} | {tp} | {fn} |\n| Not {positive} | {fp} | {tn} |\n\n"
    )
    return text, tp, fn, fp, tn


def rate_from_counts(rng: Generator) -> Problem:
    text, tp, fn, fp, tn = _counts(rng)
    rates = {
        "precision": (tp, tp + fp, "flagged cases that are truly positive"),
        "sensitivity": (tp, tp + fn, "positive cases that are flagged"),
        "false positive rate": (fp, fp + tn, "negative cases that are flagged"),
        "false negative rate": (fn, tp + fn, "positive cases that are not flagged"),
    }
    name = pick(rng, list(rates))
    top, bottom, meaning = rates.pop(name)
    return Problem(
        "A confusion matrix",
        f"{text}Find its {name}.",
        f"The {name} is the share of the {meaning}: {top} / {bottom} = {top / bottom:.3g}.",
        answer=top / bottom,
        mistakes=[Mistake(a / b, f"This is the {other}.") for other, (a, b, _) in rates.items()],
    )


def f1_from_counts(rng: Generator) -> Problem:
    text, tp, fn, fp, tn = _counts(rng)
    f1 = 2 * tp / (2 * tp + fp + fn)
    return Problem(
        "Precision and recall together",
        f"{text}Find its F1 score.",
        f"F1 is 2 TP / (2 TP + FP + FN) = {2 * tp} / {2 * tp + fp + fn} = {f1:.3g}. This is the "
        "harmonic mean of the precision and the recall. The true negatives play no part.",
        answer=f1,
        mistakes=[
            Mistake(tp / (tp + fp + fn), "The true positives count twice, above and below."),
            Mistake((tp + tn) / (tp + fn + fp + tn), "This is the accuracy."),
        ],
    )


def ppv_from_prevalence(rng: Generator) -> Problem:
    model, cases, positive = pick(rng, STORIES)
    tpr, tnr = rng.integers(14, 20) / 20, rng.integers(90, 99) / 100
    prevalence = pick(rng, [0.01, 0.02, 0.04, 0.05, 0.1])
    true, false = tpr * prevalence, (1 - tnr) * (1 - prevalence)
    return Problem(
        "A flag is raised",
        f"{model} has sensitivity {tpr:g} and specificity {tnr:g}. Of all {cases}, a share "
        f"{prevalence:g} are {positive}. What share of those that it flags are {positive}?",
        f"Of all {cases}, {tpr:g} × {prevalence:g} = {true:.4g} are true positives, and "
        f"{1 - tnr:.2g} × {1 - prevalence:g} = {false:.4g} are false positives. The positive "
        f"predictive value is {true:.4g} / {true + false:.4g} = {true / (true + false):.3g}.",
        answer=true / (true + false),
        mistakes=[
            Mistake(tpr, "This is the sensitivity, which conditions on the truth."),
            Mistake(tpr / (tpr + 1 - tnr), "This leaves out the prevalence."),
            Mistake(true, "Divide the true positives by all that are flagged."),
        ],
    )


def name_the_rate(rng: Generator) -> Problem:
    model, cases, positive = pick(rng, STORIES)
    meanings = {
        "Sensitivity": f"of the {cases} that are {positive}, {{}} are flagged",
        "Specificity": f"of the {cases} that are not {positive}, {{}} are passed",
        "Positive predictive value": f"of the {cases} that are flagged, {{}} are {positive}",
        "Negative predictive value": f"of the {cases} that are passed, {{}} are not {positive}",
    }
    choices = {
        name: f"That would say: {text.format('so many')}." for name, text in meanings.items()
    }
    right = pick(rng, list(choices))
    claim = meanings[right].format(f"{rng.integers(70, 99)}%")
    return Problem(
        "Which rate is it?",
        f"{model} flags the {cases} that it takes to be {positive}, and passes the rest. Its "
        f"maker says that, {claim}. Which rate is that?",
        f"{right}. Look at which cases are in the denominator: they are named first.",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


questions = [rate_from_counts, f1_from_counts, ppv_from_prevalence, name_the_rate]
