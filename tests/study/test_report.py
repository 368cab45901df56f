"""The command, and the page that it writes."""

import shlex

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import prederr as pe
from prederr_apps.cli import main
from prederr_apps.study.wording import number, percent

MARKUP = '<script>alert("x")</script> $a$ {{ 1 }}'


def test_the_page_stands_alone_and_the_table_stays_text(tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.choice([MARKUP, "<img src=x>", "\x1b[2J"], 200)
    table = pd.DataFrame({f"{MARKUP}1": kind, f"{MARKUP}2": 1, "<i>y": rng.normal(size=200)})
    found = pe.study(pe.check_table(table, "<i>y"), {"<u>\x1b": pe.Ridge()})
    found.save(tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    for shown in (page, BeautifulSoup(found._repr_html_(), "html.parser")):
        assert not shown.select("script, link, i, u, a") and f"{MARKUP}2" in shown.text
        for paragraph in str(found).split("\n\n")[:-1]:
            assert " ".join(paragraph.split()) in " ".join(shown.text.split())
    assert [image["src"][:19] for image in page("img")] == ["data:image/svg+xml;"] * 2
    assert "\x1b" not in str(found) + page.text and "<img src=x>" in page.text
    assert f"is {number(found.estimate**0.5)} (95%" in page.text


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
    assert "beats the baseline" in words and "--keep n" in words and "held-out" in progress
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
    assert list(map(number, values)) == ["0", "10.0", "12,346", "−0.0123", "1.00e−09"]
    assert list(map(percent, [-1e-5, 0.004, 0.42, 0.996])) == ["0%", "0.4%", "42%", "99.6%"]
