"""Exam questions on leakage."""

from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

# Who is studied, what one row is, and what is predicted.
STORIES = [
    ("patients", "visit", "relapse"),
    ("customers", "order", "cancellation"),
    ("machines", "inspection", "breakdown"),
]


def find_the_leak(rng: Generator) -> Problem:
    subjects, row, event = pick(rng, STORIES)
    n, p, kept = rng.integers(2, 9) * 100, rng.integers(2, 9) * 1000, rng.integers(2, 6) * 10
    # Every account touches on each risk, and goes wrong on just one. Each pair is (sound, faulty).
    steps = {
        "Rows from one subject are in both the training and the test folds": (
            f"She has one {row} from each of {n} {subjects}.",
            f"She has six {row}s from each of {n} {subjects}, with a row for each.",
        ),
        "A predictor will not be known when the prediction is needed": (
            f"Her {p} predictors were all recorded at the {row}.",
            f"Her {p} predictors describe the {subjects} as they stood at the end of the study.",
        ),
        "The predictors were selected with the help of the test folds": (
            f"In each training fold she keeps the {kept} predictors most correlated with {event}.",
            f"From the whole table she keeps the {kept} predictors most correlated with {event}.",
        ),
        "Copies of one row are in both the training and the test folds": (
            "To balance the classes, she repeats the rare rows within each training fold.",
            "To balance the classes, she repeats the rare rows before she makes the folds.",
        ),
    }
    choices = {name: f"That step is sound. {sound}" for name, (sound, _) in steps.items()}
    right = pick(rng, list(steps))
    account = " ".join(pair[name == right] for name, pair in steps.items())
    return Problem(
        "Find the flaw",
        f"For new {subjects}, an analyst wants to predict at each {row} whether a {event} will "
        "follow. She uses "
        f"cross-validation with shuffled rows. {account} Why is her estimate too good?",
        f"{right}. The fault is here: “{steps[right][1]}”",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


def a_subject_on_both_sides(rng: Generator) -> Problem:
    subjects, row, _ = pick(rng, STORIES)
    rows, folds = rng.integers(2, 5), rng.integers(2, 6)
    alone = (1 / folds) ** (rows - 1)
    return Problem(
        "Already seen",
        f"Each of many {subjects} has {rows} {row}s, with a row for each. "
        f"Every row is put into one "
        f"of {folds} folds, independently and at random. For one held-out row, what is the "
        "probability that the training set has at least one other row from the same "
        f"{subjects[:-1]}?",
        f"Each of the subject's other rows is in the same fold with probability 1/{folds}. All "
        f"{rows - 1} are with probability {alone:.4g}, so the answer is {1 - alone:.4g}.",
        answer=1 - alone,
        mistakes=[
            Mistake(alone, "This is the probability that the subject is new to the model."),
            Mistake(1 - alone / folds, "The held-out row is not one of the other rows."),
        ],
    )


def choose_the_folds(rng: Generator) -> Problem:
    what = pick(rng, ["shop", "clinic", "school", "depot"])
    count, years = rng.integers(3, 9) * 10, rng.integers(4, 10)
    uses = {
        f"Hold out whole {what}s, and train on the other {what}s": (
            f"the figures of other {what}s, which kept no records, in the same years"
        ),
        "Hold out the later months, and train on the earlier months": (
            f"next year's figures for the same {what}s"
        ),
        "Hold out rows at random, and train on all the other rows": (
            f"a few figures that were lost at random, from the same {what}s and years"
        ),
        f"Hold out the later months of some {what}s, and train on the earlier months of the rest": (
            f"next year's figures for other {what}s, which have kept no records"
        ),
    }
    choices = {name: f"That suits predicting {use}." for name, use in uses.items()}
    right = pick(rng, list(uses))
    return Problem(
        "Folds that match the use",
        f"A table has the monthly heating bills of {count} {what}s over {years} years. Bills "
        f"differ between {what}s, and drift over time. The model will predict {uses[right]}. "
        "Which validation estimates its error best?",
        f"{right}. The held-out rows must be new in just the ways that the real cases will be.",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


def screening_on_noise(rng: Generator) -> Problem:
    subjects, _, event = pick(rng, STORIES)
    n, p, error = rng.integers(4, 9) * 10, rng.integers(3, 9) * 1000, rng.integers(2, 9)
    return Problem(
        "Too good to be true",
        f"Of {n} {subjects}, half had a {event}. An analyst has {p} predictors which, unknown to "
        "him, are all independent of the outcome. He keeps the fifty that are most correlated "
        "with it over all the rows. Then he cross-validates a classifier on those, and finds an "
        f"error rate of {error}%. What is the true error rate, if the classes stay equally common? "
        "Explain the difference, and say how to mend the analysis.",
        "The true error rate is **50**%, since no rule can predict an outcome from predictors that "
        "are independent of it. Among so many, some agree with these outcomes by chance. The "
        "held-out rows helped to select them, so the agreement holds in those rows too. The "
        "selection is part of the fit, and must be repeated inside each training fold, as a "
        "pipeline does.",
        guide="One point for the true rate, with its reason. One for saying that the held-out "
        "outcomes took part in the selection. One for selecting inside each fold.",
        points=3,
    )


questions = [find_the_leak, a_subject_on_both_sides, choose_the_folds, screening_on_noise]
