"""Every question of the book's bank, over many seeds, against an independent calculation.

Each is worked from what a student sees: the numbers in its text, and the points of its figure.
"""

import collections
import itertools
import re

import numpy as np
import pytest
import statsmodels.api as sm
import yaml
from scipy import optimize, stats
from sklearn import metrics
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from prederr.course import Figures
from prederr.course.comparisons import agrees
from prederr.course.markup import MARKDOWN
from prederr.course.sets import BOOK_BANK
from prederr_apps.authoring.exam import draw, read_bank

pytestmark = pytest.mark.slow
SEEDS = 200
BANK = read_bank(BOOK_BANK)
QUESTIONS = {question.__name__: question for found in BANK.values() for question in found}
NUMBER = r"(?<![\w^])-?\d+(?:\.\d+)?"


def numbers(text):
    return [float(number) for number in re.findall(NUMBER, text)]


def least(function, low=-100, high=100):
    return optimize.minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-9})


def curve(problem, index=0):
    return [np.asarray(axis, float) for axis in problem.figure.axes[0].lines[index].get_data()]


def rows_of(tp, fn, fp, tn):
    counts = np.array([tp, fn, fp, tn], int)
    return np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)


def hat(x, degree):
    X = np.vander(np.asarray(x) - np.mean(x), degree + 1)
    return X @ np.linalg.pinv(X)


def by_words(problem, **starts):
    """The start of the right choice, by which of some phrases the text has."""
    (found,) = [start for start, words in starts.items() if re.search(words, problem.text)]
    return found.replace("_", " ")


class Worked:
    """For each question, its answer from the problem and the numbers in its text."""

    def mean_loss(p, *n):
        loss = metrics.mean_squared_error if "squared" in p.text else metrics.mean_absolute_error
        return loss(n[:4], n[4:])

    def best_prediction(p, over, short=None):
        if short is None:
            return "The mean"
        demand = np.arange(101)
        cost = [np.maximum(over * (c - demand), short * (demand - c)).sum() for c in demand]
        return ["The median", "A quantile above", "A quantile below"][np.sign(np.argmin(cost) - 50)]

    def bayes_risk(p, *n):
        return least(lambda c: np.dot(n[1::2], (np.array(n[::2]) - c) ** 2)).fun

    def risk_of_a_constant(p, mean, sd, c):
        return np.mean((np.array([mean - sd, mean + sd]) - c) ** 2)

    def rate_from_counts(p, *counts):
        y, flagged = rows_of(*counts)
        return {
            "precision": y[flagged == 1].mean(),
            "sensitivity": flagged[y == 1].mean(),
            "false positive rate": flagged[y == 0].mean(),
            "false negative rate": 1 - flagged[y == 1].mean(),
        }[re.search(r"Find its (.*)\.", p.text)[1]]

    def f1_from_counts(p, *counts):
        return metrics.f1_score(*rows_of(*counts))

    def ppv_from_prevalence(p, tpr, tnr, prevalence):
        odds = prevalence / (1 - prevalence) * tpr / (1 - tnr)
        return odds / (1 + odds)

    def name_the_rate(p, _):
        return by_words(
            p,
            Sensitivity="% are flagged",
            Specificity="% are passed",
            Positive="that are flagged,",
            Negative="that are passed,",
        )

    def auc_from_pairs(p, *scores):
        return metrics.roc_auc_score([1] * 3 + [0] * 4, scores)

    def auc_from_a_figure(p):
        return metrics.auc(*curve(p))

    def precision_from_a_figure(p, positives, negatives):
        fpr, tpr = (axis[1] for axis in curve(p))
        return 1 / (1 + fpr * negatives / (tpr * positives))

    def cheapest_threshold(p, alarm, missed):
        return optimize.brentq(lambda q: alarm * (1 - q) - missed * q, 0, 1)

    def score_of_forecasts(p, *q):
        y = [word == "yes" for word in re.findall(r"\b(yes|no)\b", p.text)]
        return (metrics.brier_score_loss if "Brier" in p.text else metrics.log_loss)(y, q)

    def calibration_plot(p):
        forecast, observed = curve(p)
        above = (observed - forecast)[[1, -2]]
        assert np.all(abs(above) > 0.08)
        name = [["too high", "underconfident"], ["overconfident", "too low"]][int(above[0] > 0)][
            int(above[1] > 0)
        ]
        return f"They are {name}"

    def brier_is_proper(p, eta, q):
        def expected(q):
            return np.average([(1 - q) ** 2, q**2], weights=[eta, 1 - eta])

        return expected(q) - least(expected).fun

    def nearest_neighbours(p, *n):
        x, y, (x0, k) = np.vstack(n[:12:2]), n[1:12:2], n[12:]
        return KNeighborsRegressor(int(k), algorithm="kd_tree").fit(x, y).predict([[x0]])[0]

    def weight_in_a_line(p, *n):
        moved = np.equal(n[:5], n[5]) * 1.0
        return np.polyval(np.polyfit(n[:5], moved, 1), n[5])

    def matching_edf(p, n, degree):
        return n / np.trace(hat(np.linspace(0, 1, 30), int(degree)))

    def error_at_a_point(p, truth, noise, mean, sd):
        return np.mean(
            np.subtract.outer([truth - noise, truth + noise], [mean - sd, mean + sd]) ** 2
        )

    def two_methods(p, truth):
        a, b = curve(p, 0)[0], curve(p, 1)[0]
        bias = "more" if abs(a.mean() - truth) > abs(b.mean() - truth) else "less"
        return f"A has {bias} bias, and {'more' if a.std() > b.std() else 'less'} variance"

    def error_of_neighbours(p, truth, variance, *means):
        noise = np.array(list(itertools.product([-1, 1], repeat=len(means) + 1))) * variance**0.5
        return np.mean((truth + noise[:, 0] - (means + noise[:, 1:]).mean(axis=1)) ** 2)

    def best_shrinkage(p, mean, sd):
        return least(lambda a: np.mean((a * np.array([mean - sd, mean + sd]) - mean) ** 2)).x

    def edge_of_a_neighbourhood(p, dimensions, k, n):
        return optimize.brentq(lambda edge: n * edge**dimensions - k, 0, 1)

    def terms_of_a_polynomial(p, predictors, degree):
        factors = range(int(predictors) + 1)  # the last stands for 1
        return len(list(itertools.combinations_with_replacement(factors, int(degree))))

    def cases_for_the_same_reach(p, edge, before, n, after):
        return optimize.brentq(lambda m: m * edge**after - n * edge**before, 1, 1e9)

    def in_sample_error(p, n, predictors, training, variance):
        X = sm.add_constant(np.random.default_rng(0).normal(size=(int(n), int(predictors))))
        return training + 2 * variance * np.diag(X @ np.linalg.pinv(X)).mean()

    def criterion_of_two_models(p, n, d1, loglik1, d2, loglik2):
        criterion = sm.tools.eval_measures.aic if "AIC" in p.text else sm.tools.eval_measures.bic
        return criterion(loglik2, n, d2) - criterion(loglik1, n, d1)

    def expected_training_error(p, n, sd, degree):
        residual_maker = np.eye(int(n)) - hat(np.linspace(0, 1, int(n)), int(degree))
        return sd**2 * np.sum(residual_maker**2) / n

    def optimism_of_group_means(p, groups, size, variance):
        S = np.kron(np.eye(int(groups)), np.full((int(size),) * 2, 1 / size))
        training, in_sample = np.sum((np.eye(len(S)) - S) ** 2), len(S) + np.sum(S**2)
        return variance * (in_sample - training) / len(S)

    def gap_at_the_best_depth(p):
        test, training = curve(p, 0)[1], curve(p, 1)[1]
        assert np.all(np.diff(training) < 0) and np.all(test > training)
        return (test - training)[test.argmin()]

    def what_to_try_next(p, noise, training, test):
        if test < 1.2 * noise:
            return "The test is faulty" if test < noise else "It is nearly"
        return "It underfits" if training > noise else "It overfits"

    def the_best_rule_lies_between(p, training, test):
        return test - training

    def unequal_folds(p, *n):
        return np.repeat(n[3:], np.array(n[:3], int)).mean()

    def leverage_shortcut(p, y, fitted, h):
        return (y - optimize.brentq(lambda z: (1 - h) * z + h * y - fitted, -1e3, 1e3)) ** 2

    def standard_error_of_folds(p, *errors):
        return stats.sem(errors)

    def folds_by_hand(p, *y):
        return np.mean((y - cross_val_predict(DummyRegressor(), np.zeros((4, 1)), y, cv=2)) ** 2)

    def one_standard_error(p):
        values, errors = curve(p)
        (bars,) = p.figure.axes[0].collections
        limit = bars.get_segments()[errors.argmin()][:, 1].max()
        assert np.all(abs(errors - limit) > 0.5)  # so that it can be read
        return (max if "neighbours" in p.text else min)(values[errors <= limit])

    def fits_in_nested_cv(p, outer, inner, candidates):
        search = [*itertools.product(range(int(inner)), range(int(candidates))), "refit"]
        return len(list(itertools.product(range(int(outer)), search)))

    def bootstrap_632(p, training, naive, left_out, _):
        return training + 0.632 * (left_out - training)

    def flaw_in_an_assessment(p, _):
        return by_words(
            p,
            There_is_no="least of those errors",
            There_is_a="least of the test errors",
            The_reported_error_is_honest="fits the other rows best",
            The_choice="cross-validation on the other rows",
        )

    def winner_among_guessers(p, rules, cases):
        return stats.binom.sf(0, rules, stats.binom.pmf(cases, cases, 0.5))

    def find_the_leak(p, *_):
        return by_words(
            p,
            Rows_from="has six",
            A_predictor="end of the study",
            The_predictors="the whole table",
            Copies="before she makes the folds",
        )

    def a_subject_on_both_sides(p, rows, folds):
        places = itertools.product(range(int(folds)), repeat=int(rows))
        return np.mean([len(set(each)) > 1 for each in places])

    def choose_the_folds(p, *_):
        later, others = "next year" in p.text, "no records" in p.text
        return [
            ["Hold out rows", "Hold out whole"],
            ["Hold out the later months, ", "Hold out the later months of some"],
        ][later][others]

    def screening_on_noise(p, *_):
        return 50

    def interval_for_a_test_error(p, n, mean, sd, level, z):
        return stats.norm.interval(2 * stats.norm.cdf(z) - 1, mean, sd / n**0.5)["upper" in p.text]

    def size_of_a_test_set(p, recall, se, prevalence):
        variance = stats.bernoulli.stats(recall, moments="v")
        return optimize.brentq(lambda n: (variance / (n * prevalence)) ** 0.5 - se, 1, 1e9)

    def why_too_narrow(p, *_):
        return by_words(p, Use="suppliers", Allow="successive", Correct="worst", Get="winter")

    def mcnemar(p, *counts):
        return mcnemar(np.reshape(counts, (2, 2)), exact=False, correction=False).statistic ** 0.5

    def paired_standard_error(p, n, a, b, rho):
        covariance = np.outer([a, b], [a, b]) * [[1, rho], [rho, 1]]
        return np.sqrt([1, -1] @ covariance @ [1, -1] / n)

    def bonferroni(p, count, pvalue):
        pairs = list(itertools.combinations(range(int(count)), 2))
        return multipletests([pvalue] * len(pairs), method="bonferroni", is_sorted=True)[1][0]

    def holm(p, *n):
        ordered = sorted(n[:5])
        levels = sorted(pvalue * k for pvalue in ordered for k in range(1, 6))
        needed = ordered[: ordered.index(n[5]) + 1]
        passes = (a for a in levels if all(q <= a / (5 - i) + 1e-12 for i, q in enumerate(needed)))
        return next(passes)


def test_the_bank_covers_parts_one_to_three_in_four_ways():
    parts = yaml.safe_load((BOOK_BANK.parents[1] / "_toc.yml").read_text())["parts"][:3]
    chapters = {entry["file"].split("/")[1] for part in parts for entry in part["chapters"]}
    assert chapters <= set(BANK) and min(map(len, BANK.values())) >= 2
    assert len(QUESTIONS) == sum(map(len, BANK.values())) >= 40
    problems = [draw(question, np.random.default_rng(0)) for question in QUESTIONS.values()]
    assert sum(isinstance(problem.answer, str) for problem in problems) >= 5
    assert sum(problem.answer is None and bool(problem.guide) for problem in problems) >= 5
    assert sum(problem.figure is not None for problem in problems) >= 5


def check_the_answer(name, problem):
    worked = getattr(Worked, name)(problem, *numbers(problem.text))
    if problem.answer is None:
        (stated,) = re.findall(r"\*\*([\d.]+)\*\*", problem.solution)
        assert float(stated) == pytest.approx(worked, rel=5e-3)
    elif isinstance(problem.answer, str):
        assert problem.answer.startswith(worked)
        assert not any(mistake.answer.startswith(worked) for mistake in problem.mistakes)
    else:
        assert problem.answer == pytest.approx(worked, rel=1e-6)
        assert any(agrees(Figures(), n, float(problem.answer)) for n in numbers(problem.solution))
        assert 1e-3 <= abs(problem.answer) < 1e6
        for mistake in problem.mistakes:
            for typed in [mistake.answer, float(f"{mistake.answer:.3g}")]:
                assert not agrees(Figures(), typed, float(problem.answer))
    assert len(problem.mistakes) >= 2 or problem.guide


def check_that_it_suits_a_pocket_calculator(problem):
    given = re.findall(NUMBER, problem.text)
    assert len(given) <= 14
    assert all(len(number.replace(".", "").strip("-0")) <= 3 for number in given)


def check_that_no_choice_gives_itself_away(problems):
    """Four choices are each right 50 ± 6 times in 200, so 22 to 78 is 4.5 standard deviations."""
    ranks = collections.Counter(
        sorted([p.answer, *(m.answer for m in p.mistakes)], key=lambda c: (len(c), c)).index(
            p.answer
        )
        for p in problems
    )
    assert all(22 <= ranks[rank] <= 78 for rank in range(4)), ranks


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_is_right_fresh_and_fair(name):
    problems = [draw(QUESTIONS[name], np.random.default_rng(seed)) for seed in range(SEEDS)]
    for problem in problems:
        check_the_answer(name, problem)
        check_that_it_suits_a_pocket_calculator(problem)
    assert len({(problem.text, problem.alt) for problem in problems}) >= 25
    assert len({re.sub(NUMBER, "", problem.text) for problem in problems}) >= 3  # stories
    if isinstance(problems[0].answer, str):
        check_that_no_choice_gives_itself_away(problems)
    for problem in problems[:5]:
        page = MARKDOWN.render("\n\n".join([problem.text, problem.solution, problem.guide]))
        assert not re.search(r"[$\\]|np\.|\*\*", page), page
