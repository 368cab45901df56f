"""The case study's claims hold, and its one call arrives at the figure that it found by hand."""

import re
import runpy
from pathlib import Path

import jupytext
import matplotlib.pyplot as plt
import pytest
from sklearn.metrics import r2_score, root_mean_squared_error

pytestmark = pytest.mark.slow
CHAPTER = Path(__file__).parents[2] / "chapters" / "case-study.md"


def test_the_call_repeats_the_story(monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    page = {}
    with plt.rc_context():
        for cell in jupytext.read(CHAPTER).cells:
            if cell.cell_type == "code":
                exec(cell.source, page)
    found, error, y, predicted = (page[name] for name in ["found", "error", "y", "predicted"])
    by_hand = [error.estimate**2, error.low**2, error.high**2]
    assert [found.estimate, found.low, found.high] == pytest.approx(by_hand)
    assert found.winner == page["scores"].idxmin()
    assert error.estimate**2 < page["scores"].min()
    assert all(gain.low > 0 for gain in page["gains"].values())
    assert error.high - error.estimate > error.estimate - error.low
    assert page["alone"].idxmax() == "Overall Qual"

    assert root_mean_squared_error(y, predicted) == pytest.approx(error.estimate)
    skill = 1 - error.estimate**2 / page["baseline"]
    assert r2_score(y, predicted) == pytest.approx(skill, abs=1e-3)

    partial, huge, worst = page["partial"], page["huge"], page["worst"]
    assert partial.sum() == 3 and huge.sum() == 5
    assert set(page["residual"].abs().nlargest(10).index) >= set(y[partial].index)
    assert huge[worst] and not partial[worst]
    assert y[worst] / predicted[worst] == pytest.approx(2, abs=0.25)


def test_the_lines_to_paste_run_alone_and_write_a_report(tmp_path, monkeypatch):
    (lines,) = re.findall(r"```python\n(.*?)```", CHAPTER.read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("pasted.py").write_text(lines, encoding="utf-8")
    runpy.run_path("pasted.py")
    assert "Brier" in Path("report.html").read_text(encoding="utf-8")
