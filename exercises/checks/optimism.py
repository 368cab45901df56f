"""Checks for the exercises on optimism."""

from functools import cache

import numpy as np
from scipy.stats import chi2

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Value

NO_TWO = (
    "You have half the optimism. A degree of freedom lowers the training error, and raises the "
    "in-sample error by as much again."
)
NOT_SQUARED = "You used the noise's standard deviation. The optimism depends on its variance."
NO_CONSTANT = "Count the polynomial's coefficients again: the constant is fitted too."
SUMMED = "This is a sum over the rows. Both errors are means, so the optimism is too."


def cp(name, training, edf, *mistakes):
    return Value(
        name,
        training + 8 * edf / 60,
        mistakes=[
            *(Mistake(training + 8 * wrong / 60, hint) for wrong, hint in mistakes),
            Mistake(
                training + 4 * edf / 60,
                "Your correction is half what it should be. Did you keep the factor of 2, and "
                "square the standard deviation?",
            ),
            Mistake(8 * edf / 60, "This is the optimism alone. Cp adds it to the training error."),
            Mistake(training - 8 * edf / 60, "The training error is too low, so add to it."),
        ],
    )


def omega(degree, n, sigma):
    return 2 * sigma**2 * (degree + 1) / n


def simulation(formula):
    """The true mean of a simulation, from a function of the degree, n and sigma."""
    return lambda x, truth, sigma, degree, *_: formula(degree, len(x), sigma)


def laboratory(rng):
    x = np.linspace(-1, 1, rng.integers(10, 15))
    sigma, degree = round(rng.uniform(1.6, 2.5), 2), int(rng.integers(2, 6))
    return x, np.sin(rng.uniform(2, 5) * x), sigma, degree, 5_000, int(rng.integers(10**6))


def bias(x, truth, degree):
    return truth - np.polyval(np.polyfit(x, truth, degree), x)


def gap_se(x, truth, sigma, degree, reps, seed):
    """The standard error of the mean optimism when each run draws its new responses once."""
    squared_bias = np.sum(bias(x, truth, degree) ** 2)
    variance = 4 * sigma**4 * (len(x) + degree + 1) + 8 * sigma**2 * squared_bias
    return np.sqrt(variance / reps) / len(x)


def in_sample_error(x, truth, sigma, degree, *_):
    return sigma**2 + np.mean(bias(x, truth, degree) ** 2) + omega(degree, len(x), sigma) / 2


def smoother_and_noise(rng):
    """A smoother that is not symmetric, and noise that is correlated and uneven."""
    n = rng.integers(4, 9)
    weights, root = rng.random((n, n)) + np.eye(n), rng.uniform(-0.5, 1, (n, n))
    return weights / weights.sum(axis=1, keepdims=True), root @ root.T


def screening(p, cutoff, *_):
    # t times the density of χ² on 1 degree of freedom is the density on 3.
    return p * chi2.sf(cutoff**2, 3)


@cache
def car_error(degree):
    """The training error of a polynomial in weight, on the 30 cars of 1975."""
    cars = pe.datasets.auto().query("year == 75")
    fit = np.polynomial.Polynomial.fit(cars["weight"], cars["mpg"], degree)
    return np.mean((cars["mpg"] - fit(cars["weight"])) ** 2)


def car_noise(degree=5):
    return 30 * car_error(degree) / (30 - degree - 1)


def car_cp(degree):
    return car_error(degree) + 2 * car_noise() * (degree + 1) / 30


exercises = [
    Exercise(
        "cp",
        cp("cp_cubic", 4.6, 4, (3, NO_CONSTANT)),
        cp("cp_spline", 3.3, 9, (10, "A spline's edf already includes its constant.")),
        cp(
            "cp_neighbours",
            2.4,
            20,
            (3, "The edf is not k: fewer neighbours make a more flexible fit. It is n/k."),
        ),
    ),
    Exercise(
        "polynomial",
        Function(
            "exact_optimism",
            omega,
            inputs=lambda rng: (
                int(rng.integers(1, 10)),
                int(rng.integers(15, 80)),
                round(rng.uniform(1.2, 3), 2),
            ),
            cases=[(0, 10, 0.5)],
            mistakes=[
                Mistake(lambda d, n, sigma: omega(d - 1, n, sigma), NO_CONSTANT),
                Mistake(lambda d, n, sigma: omega(d, n, sigma) / 2, NO_TWO),
                Mistake(lambda d, n, sigma: omega(d, n, sigma) / sigma, NOT_SQUARED),
                Mistake(lambda d, n, sigma: omega(d, n, sigma) * n, SUMMED),
            ],
        ),
        Function(
            "simulated_optimism",
            simulation(omega),
            inputs=laboratory,
            trials=3,
            compare=MonteCarlo(gap_se),
            forbid=["prederr.optimism"],
            points=2,
            mistakes=[
                Mistake(
                    simulation(lambda d, n, sigma: 0.0),
                    "Your two errors are the same on average. Fit once, to the first responses, "
                    "and score that same fit on responses with fresh noise.",
                ),
                Mistake(
                    simulation(lambda d, n, sigma: -omega(d, n, sigma)),
                    "The sign is wrong. Take the training error from the error on new responses.",
                ),
                Mistake(
                    simulation(lambda d, n, sigma: omega(d, n, sigma) - sigma**2),
                    "You scored the fit against the truth. New responses have noise of their own.",
                ),
                Mistake(
                    simulation(lambda d, n, sigma: omega(d, n, sigma**2)),
                    "Your noise is too large. `rng.normal` takes a standard deviation.",
                    compare=Close(rtol=0.1),
                ),
                Mistake(
                    simulation(lambda d, n, sigma: omega(d, n, sigma) * n),
                    SUMMED,
                    compare=Close(rtol=0.1),
                ),
                Mistake(
                    simulation(lambda d, n, sigma: sigma**2),
                    "You added the new noise to the old responses. Add it to the truth.",
                ),
                Mistake(
                    in_sample_error,
                    "This is the error on the new responses. Take the training error from it.",
                ),
                Mistake(simulation(lambda d, n, sigma: omega(d - 1, n, sigma)), NO_CONSTANT),
            ],
        ),
    ),
    Exercise(
        "correlated",
        Function(
            "smoother_optimism",
            lambda S, cov: 2 * np.trace(S @ cov) / len(S),
            inputs=smoother_and_noise,
            points=2,
            mistakes=[
                Mistake(
                    lambda S, cov: 2 * np.trace(S * cov) / len(S),
                    "You used only the diagonals. A fitted value also covaries with its response "
                    "through the other responses. In numpy, `*` is not the matrix product.",
                ),
                Mistake(
                    lambda S, cov: 2 * np.trace(S) * np.trace(cov) / len(S) ** 2,
                    "This is the formula for uncorrelated noise of constant variance. Go back to "
                    "the covariance of each fitted value with its response.",
                ),
                Mistake(
                    lambda S, cov: 2 * np.trace(S @ cov @ S.T) / len(S),
                    "You added the variances of the fitted values. The theorem asks for their "
                    "covariances with the responses.",
                ),
                Mistake(lambda S, cov: np.trace(S @ cov) / len(S), NO_TWO),
                Mistake(lambda S, cov: 2 * np.trace(S @ cov), SUMMED),
            ],
        ),
    ),
    Exercise(
        "screening",
        Function(
            "screening_edf",
            screening,
            inputs=lambda rng: (
                int(rng.integers(30, 60)),
                round(rng.uniform(1.3, 2), 2),
                4_000,
                int(rng.integers(10**6)),
            ),
            trials=3,
            # Wide enough for an answer that measures the edf by drawing new responses.
            compare=MonteCarlo(lambda p, cutoff, reps, seed: np.sqrt(3 * p / reps)),
            points=2,
            mistakes=[
                Mistake(
                    lambda p, cutoff, *_: p * chi2.sf(cutoff**2, 1),
                    "This is the number of coefficients kept, which is the analyst's mistake. "
                    "Start from the covariance in the definition of edf.",
                ),
                Mistake(
                    lambda *arguments: screening(*arguments) / 2,
                    "You have half the edf. Did you keep the large negative coefficients too?",
                ),
                Mistake(
                    lambda p, cutoff, *_: screening(p, np.sqrt(cutoff)),
                    "You compared the squared coefficient with the cutoff. Use its absolute value.",
                ),
                Mistake(
                    lambda p, cutoff, *_: screening(1, cutoff) / chi2.sf(cutoff**2, 1),
                    "This is the mean cost of one kept coefficient. Add up the kept ones within "
                    "each run, and average over the runs.",
                ),
                Mistake(
                    lambda p, cutoff, *_: screening(1, cutoff),
                    "You averaged over the coefficients. Add them up, and average over the runs.",
                ),
            ],
        ),
    ),
    Exercise(
        "cars",
        Value(
            "noise_variance",
            car_noise(),
            mistakes=[
                Mistake(
                    car_error(5),
                    "This is the training error. Divide the sum of squares by n less the edf.",
                ),
                Mistake(30 * car_error(5) / 25, NO_CONSTANT),
                Mistake(car_noise() ** 0.5, "This is the standard deviation. Give the variance."),
            ],
        ),
        Value(
            "cp_line",
            car_cp(1),
            mistakes=[
                Mistake(car_error(1), "This is the training error. Add the optimism."),
                Mistake(
                    car_error(1) + 2 * car_noise() / 30,
                    "This adds half the optimism. Check the 2, and count the line's intercept.",
                ),
                Mistake(
                    car_error(1) + 4 * car_noise(1) / 30,
                    "You took the noise variance from the line. One estimate serves all degrees.",
                ),
            ],
        ),
        Value(
            "cp_degree",
            min(range(1, 6), key=car_cp),
            mistakes=[
                Mistake(5, "This has the least training error, as the largest degree always does."),
                Mistake(1, "This is the line, or a place in the list: `argmin` counts from 0."),
            ],
        ),
    ),
]
