"""Checks for the exercises on classification metrics."""

import numpy as np
from scipy.stats import binom

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Value

SENSITIVITY = (
    "This is the sensitivity, the chance of a positive result given the disease. The PPV is the "
    "chance of the disease given a positive result: its denominator is everyone who is flagged, "
    "healthy people included, so it depends on the prevalence."
)
NO_PREVALENCE = (
    "This treats the ill and the healthy as equally common. Weight each rate by the share of "
    "people to whom it applies."
)
JOINT = (
    "This is the chance of being ill and flagged. We already know that the result is positive, "
    "so divide by the chance of that."
)
FPR_OF_EVERYONE = "You applied the false positive rate to everyone. It applies only to the healthy."


def bayes(tpr, fpr, prevalence):
    return prevalence * tpr / (prevalence * tpr + (1 - prevalence) * fpr)


PPV_MISTAKES = [
    (lambda tpr, fpr, pi: tpr / (tpr + fpr), NO_PREVALENCE),
    (lambda tpr, fpr, pi: pi * tpr, JOINT),
    (lambda tpr, fpr, pi: pi * tpr / (pi * tpr + fpr), FPR_OF_EVERYONE),
    (lambda tpr, fpr, pi: 1 - fpr, "This is the specificity, which starts from the healthy."),
]


def ppv_mistakes(*rates):
    return [Mistake(wrong(*rates), hint) for wrong, hint in PPV_MISTAKES]


def labels(rng):
    """Actual and predicted labels whose four counts differ, and the positive label."""
    names = [["case", "control"], ["yes", "no"], [2, 1], [0, 1]][rng.integers(4)]
    cell = rng.permutation(np.repeat(range(4), rng.choice(range(2, 12), 4, replace=False)))
    return np.array(names)[cell // 2], np.array(names)[cell % 2], names[0]


def from_counts(formula):
    """A function of labels, from a function of TP, FN, FP and TN."""

    def score(y, predicted, positive):
        a, f = y == positive, predicted == positive
        return formula(np.sum(a & f), np.sum(a & ~f), np.sum(~a & f), np.sum(~a & ~f))

    return score


def coverage(half_width):
    """The exact coverage of an interval, from its half-width at (observed, true, denominator)."""

    def exact(tpr, positives, *_):
        found = np.arange(positives + 1)
        observed = found / positives
        covers = abs(observed - tpr) <= half_width(observed, tpr, positives)
        return binom.pmf(found, positives, tpr) @ covers

    return exact


wald = coverage(lambda observed, true, b: 1.96 * np.sqrt(observed * (1 - observed) / b))

CARS = pe.datasets.auto().query("cylinders in [4, 6, 8]")
# A row for each number of cylinders, and a column for each guess.
ENGINES = np.histogram2d(
    CARS["cylinders"], CARS["weight"], [[3, 5, 7, 9], [0, 2800, 3600, np.inf]]
)[0]
RECALL, PRECISION = (ENGINES.diagonal() / ENGINES.sum(axis) for axis in (1, 0))
EACH_F1, ACCURACY = 2 / (1 / RECALL + 1 / PRECISION), ENGINES.trace() / ENGINES.sum()


exercises = [
    Exercise(
        "matrix",
        Value(
            "sensitivity",
            30 / 40,
            mistakes=[
                Mistake(0.3, "You divided by the flagged payments. Here the rows are predictions."),
                Mistake(890 / 960, "This is the specificity. Fraud is the positive class."),
                Mistake(890 / 900, "This is the NPV. Here the top left cell is not TP."),
            ],
        ),
        Value(
            "false_positive_rate",
            70 / 960,
            mistakes=[
                Mistake(0.7, "This is the false discovery rate: you divided by all the flags."),
                Mistake(
                    0.07, "You divided by all the payments. A fraud cannot be a false positive."
                ),
                Mistake(10 / 900, "This is the false omission rate. The rows are predictions."),
            ],
        ),
        Value(
            "precision",
            30 / 100,
            mistakes=[
                Mistake(0.75, "This is the sensitivity: you divided by the actual positives."),
                Mistake(890 / 900, "This is the NPV. Fraud is the positive class."),
                Mistake(0.92, "This is the accuracy. Precision looks only at flagged payments."),
            ],
        ),
        Value(
            "baseline",
            0.96,
            mistakes=[
                Mistake(0.92, "This is the detector's accuracy. The baseline uses no detector."),
                Mistake(0.90, "This is the share predicted honest. How many really are?"),
                Mistake(0.04, "This is the prevalence. The baseline names the commoner class."),
            ],
        ),
    ),
    Exercise(
        "ppv",
        # At the clinic the PPV happens to equal the sensitivity. The later parts tell them apart.
        Value("ppv_clinic", bayes(0.8, 0.05, 0.2), mistakes=ppv_mistakes(0.8, 0.05, 0.2)),
        Value(
            "ppv_public",
            bayes(0.8, 0.05, 0.01),
            mistakes=[
                Mistake(0.8, f"{SENSITIVITY} At the clinic the two agree by coincidence."),
                *ppv_mistakes(0.8, 0.05, 0.01),
            ],
        ),
        Function(
            "ppv",
            bayes,
            inputs=lambda rng: tuple(rng.uniform([0.6, 0.02, 0.01], [0.99, 0.3, 0.4]).round(3)),
            mistakes=[
                Mistake(lambda tpr, fpr, prevalence: tpr, SENSITIVITY),
                *(Mistake(wrong, hint) for wrong, hint in PPV_MISTAKES),
            ],
        ),
    ),
    Exercise(
        "f1",
        Function(
            "f1",
            from_counts(lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fp + fn)),
            inputs=labels,
            cases=[
                (np.array([1, 0, 0]), np.array([0, 1, 0]), 1),
                (np.array([1, 0, 0]), np.array([0, 0, 0]), 1),
            ],
            forbid=["prederr.confusion", "prederr.Confusion", "sklearn.metrics"],
            points=2,
            mistakes=[
                Mistake(
                    from_counts(lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fp + fn) * (tp / tp)),
                    "This is right until there are no true positives, when the harmonic mean "
                    "gives NaN. The form with counts is still defined.",
                ),
                Mistake(
                    from_counts(lambda tp, fn, fp, tn: (tp / (tp + fp) + tp / (tp + fn)) / 2),
                    "This is the ordinary mean of PPV and TPR, which lets one make up for the "
                    "other. F1 is their harmonic mean.",
                ),
                Mistake(
                    from_counts(lambda tp, fn, fp, tn: tp / (tp + fp + fn)),
                    "The true positives belong to both the PPV and the TPR, so F1 counts them "
                    "more than once.",
                ),
                Mistake(
                    from_counts(lambda tp, fn, fp, tn: tp / (2 * tp + fp + fn)),
                    "A perfect classifier should score 1. What does yours give it?",
                ),
                Mistake(
                    lambda y, predicted, _: (
                        2 * np.sum((y == 1) & (predicted == 1)) / np.sum([y == 1, predicted == 1])
                    ),
                    "You took 1 for the positive class. Use the label `positive`.",
                ),
                Mistake(
                    from_counts(lambda tp, fn, fp, tn: (tp + tn) / (tp + fn + fp + tn)),
                    "This is the accuracy. F1 gives no credit for true negatives.",
                ),
            ],
        ),
    ),
    Exercise(
        "coverage",
        Function(
            "wald_coverage",
            wald,
            inputs=lambda rng: (
                round(rng.uniform(0.9, 0.96), 3),
                int(rng.integers(12, 22)),
                40_000,
                int(rng.integers(10**6)),
            ),
            trials=3,
            cases=[(0.6, 12, 40_000, 1)],
            compare=MonteCarlo(lambda tpr, positives, reps, seed: 0.5 / np.sqrt(reps)),
            points=2,
            mistakes=[
                Mistake(
                    coverage(lambda observed, true, b: 1.96 * np.sqrt(true * (1 - true) / b)),
                    "You put the true rate under the square root, which gives the coverage of "
                    "Wilson's interval. Wald's uses the rate observed in each test set.",
                ),
                Mistake(
                    coverage(lambda observed, true, b: np.sqrt(observed * (1 - observed) / b)),
                    "Your interval reaches only one standard error each way.",
                ),
                Mistake(
                    lambda *arguments: 1 - wald(*arguments),
                    "This is the share of intervals that exclude the true rate.",
                ),
                Mistake(
                    lambda *_: 0.0,
                    "Your intervals almost never cover. `rng.binomial` gives a count, not a rate, "
                    "and the denominator is `positives`, not `reps`.",
                    compare=Close(atol=0.3),
                ),
            ],
        ),
    ),
    Exercise(
        "screening",
        Value(
            "population_accuracy",
            0.005 * 0.9 + 0.995 * 0.95,
            mistakes=[
                Mistake(0.925, "This is the accuracy in the study, where half the people are ill."),
                Mistake(0.995, "This is the baseline: the accuracy of clearing everyone."),
                Mistake(0.995 * 0.9 + 0.005 * 0.95, "You have swapped the ill and the healthy."),
            ],
        ),
        Value(
            "population_ppv",
            bayes(0.9, 0.05, 0.005),
            mistakes=[
                Mistake(450 / 475, "This is the PPV in the study, where half the people are ill."),
                Mistake(0.9, SENSITIVITY),
                Mistake(0.005 * 0.9, JOINT),
                Mistake(0.005 * 0.9 / (0.005 * 0.9 + 0.05), FPR_OF_EVERYONE),
            ],
        ),
    ),
    Exercise(
        "cylinders",
        Value(
            "six_sensitivity",
            RECALL[1],
            mistakes=[
                Mistake(
                    PRECISION[1], "This starts from the guesses. Start from the cars that have six."
                ),
                Mistake(
                    ENGINES[1, 1] / ENGINES.sum(),
                    "Divide by the cars that have six, not by all the cars.",
                ),
            ],
        ),
        Value(
            "six_precision",
            PRECISION[1],
            mistakes=[
                Mistake(
                    RECALL[1],
                    "This starts from the truth. Start from the cars that are called six.",
                )
            ],
        ),
        Value(
            "macro_f1",
            EACH_F1.mean(),
            mistakes=[
                Mistake(ACCURACY, "This gives each car one vote. Give each class one."),
                Mistake(
                    np.average(EACH_F1, weights=ENGINES.sum(1)),
                    "This weights the classes by their sizes. Take the plain mean.",
                ),
                Mistake(
                    RECALL.mean(), "This is the mean of the sensitivities. Average the F1 scores."
                ),
            ],
        ),
        Value(
            "micro_f1",
            ACCURACY,
            mistakes=[
                Mistake(EACH_F1.mean(), "This is the macro average. Add up the counts first.")
            ],
        ),
    ),
]
