"""The command, and the page that it writes."""

import re
import shlex
import sys
from pathlib import Path
from subprocess import PIPE

import numpy as np
import pandas as pd
import psutil
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import LogisticRegression

import prederr as pe
from prederr_apps.cli import main
from prederr_apps.study import saving
from prederr_apps.study.wording import number, percent

MARKUP = '<script>alert("x")</script> $a$ {{ 1 }}'


@pytest.mark.slow
def test_the_page_stands_alone_and_the_table_stays_text(tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.choice([MARKUP, "<img src=x>", "\x1b[2J"], 200)
    table = pd.DataFrame({f"{MARKUP}1": kind, f"{MARKUP}2": 1, "<i>y": rng.normal(size=200)})
    found = pe.study(pe.check_table(table, "<i>y"), {"<u>\x1b": pe.Ridge()})
    found.save(tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert not page.select("script, link, i, u, a") and f"{MARKUP}2" in page.text
    for paragraph in str(found).split("\n\n")[:-1]:
        assert " ".join(paragraph.split()) in " ".join(page.text.split())
    assert [image["src"][:19] for image in page("img")] == ["data:image/svg+xml;"]
    assert "\x1b" not in str(found) + page.text and "<img src=x>" in page.text
    assert f"is {number(found.estimate**0.5)} (95%" in page.text


@pytest.mark.slow
def test_the_command_from_a_file_to_a_report(tmp_path, capsys, monkeypatch):
    rng = np.random.default_rng(1)
    x = rng.normal(size=2_000)
    chance = 1 / (1 + np.exp(1 - 2 * x))
    table = pd.DataFrame({"n": range(2_000), "x": x, "status": 1 + (rng.random(2_000) < chance)})
    monkeypatch.chdir(tmp_path)
    table.to_csv("loans.csv", sep=";", decimal=",", index=False)
    assert (
        main(["study", "loans.csv", "--response", "status", "--positive", "2", "--jobs", "1"]) == 0
    )
    printed, progress = capsys.readouterr()
    words = " ".join(printed.split())
    assert "is clearly better" in words and "--keep n" in words and "held-out" in progress
    brier = float(words.split("probabilities) is ")[1].split()[0])
    assert brier == pytest.approx(np.mean(chance * (1 - chance)), abs=0.02)
    assert "PPV" in (tmp_path / "loans-report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sales.csv --response price", "say --time 'day sold'"),
        ("sales.csv --response sold --drop 'day sold'", "--positive"),
        ("sales.csv --response area --drop 'day sold'", "--drop-missing to"),
        ("sales.csv --response cost", "No column of sales.csv is named 'cost'"),
        ("sales.csv --response price --out sales.csv", "must end in .html"),
        ("sales.csv --response price --out no/report.html", "no folder"),
        ("lost.csv --response price", "lost.csv"),
    ],
)
def test_the_command_stops_in_its_own_words(
    table, tmp_path, capsys, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    table.assign(**{"day sold": pd.date_range("2020", periods=60)}).to_csv("sales.csv", index=False)
    assert main(["study", *shlex.split(arguments)]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]


def test_figures_in_words():
    values = [0, 9.996, 12345.6, -0.012345, 1e-9]
    assert list(map(number, values)) == ["0", "10.0", "12,346", "−0.0123", "0.00000000100"]
    assert list(map(percent, [-1e-5, 0.004, 0.42, 0.996])) == ["0%", "0.4%", "42%", "99.6%"]


@pytest.mark.slow
def test_predictions_stand_beside_the_new_rows_as_they_were_written(tmp_path, monkeypatch):
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"id": [f"{k:04}" for k in range(2_001)], "x": rng.normal(size=2_001)})
    table["y"] = 3 * table.x + 0.1 * rng.normal(size=2_001)
    monkeypatch.chdir(tmp_path)
    table.assign(y=table.y.mask(table.index == 1)).to_csv("old.csv", index=False)
    Path("new.csv").write_text(
        "New\nid;=note;x\n007;=1+1;-1,5\n\n008;@é;0,5\nSource: us\n", "utf-8"
    )
    arguments = "study old.csv --response y --drop-missing --predict new.csv --out r.html"
    assert main(arguments.split()) == 0
    new = pd.read_csv("r-predictions.csv", sep=";", decimal=",", dtype={"id": str})
    assert new.iloc[:, :3].to_dict("list") == {
        "id": ["007", "008"], "'=note": ["'=1+1", "'@é"], "x": [-1.5, 0.5],
    }  # fmt: skip
    assert new["predicted"].tolist() == pytest.approx([-4.5, 1.5], abs=0.1)
    held_out = pd.read_csv("r-held-out.csv", dtype={"id": str})
    assert held_out["id"].tolist() == table["id"].drop(1).tolist()
    assert (held_out["y"] - held_out["predicted"]).std() == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.html --out in.html", "is an input"),
        ("r-held-out.csv --out r.html", "is an input"),
        ("in.html --predict r-predictions.csv --out r.html", "is an input"),
        ("in.html --out folder.html", "is a folder"),
        ("in.html --predict recoded.csv", "row 2 has 'Y'"),
    ],
)
def test_a_fault_in_the_files_is_refused_before_the_work(
    table, tmp_path, capsys, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pe, "study", None, raising=False)
    for name in ["in.html", "r-held-out.csv", "r-predictions.csv"]:
        table.to_csv(name, index=False)
    table.assign(sold="Y").to_csv("recoded.csv", index=False)
    Path("folder.html").mkdir()
    assert main(["study", "--response", "price", *arguments.split()]) == 1
    assert message in capsys.readouterr().err


def test_a_report_is_whole_or_as_it_was(tmp_path, monkeypatch):
    def interrupted(path, content):
        path.write_text("half")
        raise KeyboardInterrupt

    (report := tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        saving.write(report, "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.slow
def test_the_workers_end_when_the_command_is_killed(table, tmp_path):
    table.to_csv(tmp_path / "sales.csv", index=False)
    code = "from prederr_apps.cli import main; main()"
    arguments = ["study", "sales.csv", "--response", "price", "--jobs", "2"]
    command = psutil.Popen([sys.executable, "-c", code, *arguments], cwd=tmp_path, stderr=PIPE)
    try:
        assert any(b"Repeating" in line for line in command.stderr)
        workers = command.children()
    finally:
        command.kill()
    command.communicate(timeout=120)  # the pipe stays open while any worker holds it
    assert len(workers) >= 2


def text_of(found, path):
    found.save(path / "report.html")
    page = BeautifulSoup((path / "report.html").read_text("utf-8"), "html.parser")
    return " ".join(page.main.get_text(" ").split())


@pytest.mark.slow
def test_the_first_screen_gives_the_error_in_its_unit(tmp_path):
    rng = np.random.default_rng(3)
    x, town = rng.normal(size=2_000), ["Tiny"] * 3 + ["Big"] * 1_997
    price = [f"${value:.2f}" for value in 100 + 20 * x + 10 * rng.normal(size=2_000)]
    table = pd.DataFrame({"x": x, "town": town, "price": price})
    found = pe.study(pe.check_table(table, "price"), pe.Ridge())
    text, rows = text_of(found, tmp_path), found.predictions
    first = text.split("Which predictors matter")[0]
    assert f"By ${number(np.mean(abs(rows.y - rows.predicted)))} on average" in first
    assert "is clearly better" in first and not re.search("RMSE|skill|baseline|held-out", first)
    assert "Big" in text and "Tiny" not in text and "Skill alone" not in text


@pytest.mark.slow
def test_the_first_screen_counts_finds_and_false_alarms(tmp_path):
    rng = np.random.default_rng(4)
    bad = rng.random(2_000) < 0.05
    table = pd.DataFrame({"x": rng.normal(size=2_000) + 2 * bad, "bad": bad.astype(int)})
    found = pe.study(pe.check_table(table, "bad"), LogisticRegression())
    text = text_of(found, tmp_path)
    flagged = found.predictions["p_1"] >= float(re.search(r"of (\d+)% or more", text)[1]) / 100
    assert (
        f"raises {flagged.sum()} alarms, and finds {bad[flagged].sum()} of the {bad.sum()}" in text
    )
    assert f"Of the alarms, {(~bad[flagged]).sum()} (" in text


@pytest.mark.slow
def test_a_forecast_that_is_its_baseline_makes_no_empty_remarks(tmp_path):
    steps = np.random.default_rng(5).normal(size=200)
    table = pd.DataFrame({"t": range(200), "y": steps.cumsum()})
    text = text_of(pe.study(pe.check_table(table, "y", time="t")), tmp_path)
    assert "is clearly better" not in text and "repeating the last value" in text
    assert "alibrat" not in text and not re.search(r"\b0%? to 0%? ", text)
