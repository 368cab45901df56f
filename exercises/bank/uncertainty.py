"""Exam questions on how sure an estimate is."""

from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

TARGETS = ["taxi fares", "wind speeds", "cooking times", "parcel weights"]


def interval_for_a_test_error(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    root, mean, sd = pick(rng, [10, 12, 15, 20]), rng.integers(12, 40), rng.integers(10, 30)
    end, sign = pick(rng, [("upper", 1), ("lower", -1)])
    answer = mean + sign * 1.96 * sd / root
    return Problem(
        "A confidence interval",
        f"A model of {what} is scored on {root**2} i.i.d. test cases. Its losses have mean {mean} "
        f"and standard deviation {sd}. Find the {end} end of the usual 95% confidence interval for "
        "its error. Use the normal quantile 1.96, with no correction for skew.",
        f"The standard error is ${sd} / \\sqrt{{{root**2}}} = {sd / root:.4g}$. "
        f"The interval reaches "
        f"1.96 of these each way from {mean}, so its {end} end is {answer:.4g}.",
        answer=answer,
        mistakes=[
            Mistake(mean + sign * 1.96 * sd, "This is the spread of one loss, not of their mean."),
            Mistake(
                mean + sign * 1.96 * sd / root**2, "Divide by the root of the number of cases."
            ),
            Mistake(1.96 * sd / root, "This is the half-width. Start from the mean."),
        ],
    )


def size_of_a_test_set(rng: Generator) -> Problem:
    cases, positive = pick(
        rng, [("scans", "abnormal"), ("payments", "fraudulent"), ("parts", "faulty")]
    )
    recall, se = pick(rng, [0.6, 0.7, 0.8, 0.9]), pick(rng, [0.02, 0.025, 0.05])
    prevalence = pick(rng, [0.02, 0.04, 0.05, 0.1, 0.2])
    events = recall * (1 - recall) / se**2
    return Problem(
        "How many test cases?",
        f"A classifier should have a sensitivity of about {recall:g}, and you want to measure that "
        f"with a standard error of {se:g}. Of all {cases}, a share {prevalence:g} are {positive}. "
        f"How many {cases} must a random test set have, to hold enough positives on average?",
        f"Only the positives count. With $m$ of them the variance is ${recall:g} \\times "
        f"{1 - recall:.1g} / m$, so $m = {events:.0f}$. That takes {events:.0f} / {prevalence:g} = "
        f"{events / prevalence:.0f} {cases}.",
        answer=events / prevalence,
        mistakes=[
            Mistake(events, "This is the number of positives. Most cases are negative."),
            Mistake(
                events * 1.96**2 / prevalence, "This takes the standard error for a half-width."
            ),
        ],
    )


def why_too_narrow(rng: Generator) -> Problem:
    what, count = pick(rng, TARGETS), rng.integers(2, 9) * 100
    causes = {
        "Use a standard error that is clustered": (
            f"They come from {rng.integers(10, 21)} suppliers, "
            f"and each supplier's losses are alike.",
            "That is for rows which come in groups with similar losses.",
        ),
        "Allow for autocorrelation in the losses": (
            "They come from successive hours, and a bad hour tends to follow a bad hour.",
            "That is for rows in time order, whose neighbours have similar losses.",
        ),
        "Correct the interval for skewness": (
            f"They are independent, but the worst {rng.integers(3, 7)} hold half of the "
            f"total loss.",
            "That is for independent losses with a long right tail.",
        ),
        "Get test cases from the new population": (
            "They are independent and all from summer, but the model will run in winter.",
            "That is needed when the test cases differ from the future ones: no interval mends it.",
        ),
    }
    choices = {name: hint for name, (_, hint) in causes.items()}
    right = pick(rng, list(causes))
    return Problem(
        "An interval that misleads",
        f"An analyst gives the usual t interval for the test error of a model of {what}, from "
        f"{count} rows. {causes[right][0]} What does she most need to do?",
        f"{right}. {choices[right]}",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


questions = [interval_for_a_test_error, size_of_a_test_set, why_too_narrow]
