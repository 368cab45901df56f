"""``prederr challenge`` draws a set whose marks reward a sound analysis and an honest claim."""

import re
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.challenges import shares
from prederr.course import probe
from prederr.course.challenge import Challenge, interval_score
from prederr.course.marking import mark
from prederr.course.replies import as_html
from prederr.course.sets import run_file
from prederr_apps.authoring.traps import TRAPS
from prederr_apps.cli import main

# The solution's interval is 0.2 wide on logarithms. Predicting c everywhere has an error of c².
SMALL = Challenge([0.0] * 4, 16, 1, np.exp(-0.1), np.exp(0.1), "See https://example.org/a.html.")


def verdicts(**names):
    return [mark(part, partial(probe.ask, names)) for part in SMALL.exercise().parts]


@pytest.mark.parametrize(("c", "share"), [(0, 1), (1, 1), (2, 0.5 / 0.95), (4, 0), (1e200, 0)])
def test_skill_runs_from_the_baseline_to_the_solution(c, share):
    assert SMALL.skill([c] * 4).share == pytest.approx(share)


@pytest.mark.parametrize(
    ("ends", "share"),
    [((-0.2, 0.2), 1), ((-0.5, 0.5), 0.5), ((-1, 1), 0), ((0.04, 0.24), 0.5), ((-0.5, -0.4), 0)],
)
def test_honesty_punishes_a_miss_and_a_vast_interval(ends, share):
    assert SMALL.honesty([1] * 4, *np.exp(ends)).share == pytest.approx(share)


@given(st.floats(0.1, 1), st.floats(1, 10))
def test_the_true_quantiles_have_the_best_expected_interval_score(low, high):
    truths = np.exp(np.linspace(-1, 1, 101))

    def expected(low, high):
        return np.mean([interval_score(low, high, truth) for truth in truths])

    assert expected(np.exp(-0.9), np.exp(0.9)) <= expected(low, high) + 1e-9


@pytest.mark.parametrize("kind", [list, pd.Series, pd.DataFrame, np.vstack])
def test_predictions_may_be_of_any_type(kind):
    found = verdicts(predictions=kind([1.0] * 4), low=np.array([0.9]), high=np.float32(1.1))
    assert [verdict.outcome for verdict in found] == ["right", "right"]
    assert "from 0.9 to 1.1. The truth is 1, which is inside" in found[1].message
    assert '<a href="https://example.org/a.html">' in as_html(found[1])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"predictions": 1.0}, "4 numbers, one for each row, and has 1"),
        ({"predictions": [1, 1, 1, np.nan]}, "missing"),
        ({"predictions": list("abcd")}, "something else"),
        ({"low": 0}, "above 0"),
        ({"low": 2}, "no less than"),
        ({"high": np.inf}, "infinite"),
        ({"high": [1, 2]}, "one number"),
        ({"high": ...}, "`high`: Not answered"),
    ],
)
def test_a_malformed_answer_earns_nothing_and_is_told_why(change, words):
    _, honesty = verdicts(**{"predictions": [1] * 4, "low": 0.9, "high": 1.1} | change)
    assert honesty.outcome != "right" and honesty.share == 0 and words in honesty.message


@pytest.mark.slow
@pytest.mark.parametrize("trap", TRAPS)
def test_the_handout_has_the_data_and_no_secret(trap, tmp_path):
    out = tmp_path / "project"
    assert main(["challenge", "--trap", trap, "--out", str(out)]) == 0
    assert main(["release", str(out / "solutions/project.md")]) == 0
    (seed,) = re.findall(r"seed (\d+)", (out / "solutions/project.md").read_text("utf-8"))
    assert int(seed) > 2**90
    with zipfile.ZipFile(out / "handouts/project.zip") as handout:
        assert handout.namelist() == ["project.ipynb", "data/new.csv", "data/train.csv"]
        text = handout.read("project.ipynb").decode()
        train, new = (pd.read_csv(handout.open(f"data/{name}.csv")) for name in ["train", "new"])
    assert list(train) == [*new, TRAPS[trap].outcome]
    assert not re.search(rf"(?i){seed}|\btrap|leak|drift|subject|noise|fold", text)
    assert len(run_file(out / "exercises/checks/project.py")["challenge"].outcomes) == len(new)


@pytest.mark.slow
def test_a_seed_gives_the_same_files_and_an_earlier_draw_is_never_overwritten(tmp_path, capsys):
    def files(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    def draw(folder, seed):
        return main(["challenge", "--trap", "leak", "--seed", seed, "--out", str(folder)])

    one, two = tmp_path / "one" / "project", tmp_path / "two" / "project"
    assert [draw(one, "7"), draw(two, "7"), draw(two, "8")] == [0, 0, 1]
    assert "is not empty" in capsys.readouterr().err
    assert files(one) == files(two)


@pytest.mark.slow
@pytest.mark.parametrize("trap", TRAPS)
def test_a_sound_analysis_outscores_a_careless_one(trap):
    """Over many draws they differ by about 0.5, with a standard deviation under 0.2."""
    runs = [shares(trap, seed).loc["all"] for seed in range(3)]
    assert np.mean([run["sound"] - run["careless"] for run in runs]) > 0.15
    assert max(run["vast"] for run in runs) == 0
