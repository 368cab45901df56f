"""Installed outside the checkout, as a user would, the library and the checks work."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from prederr_apps.authoring.sets import ExerciseSet

ROOT = Path(__file__).resolve().parents[1]
UV = shutil.which("uv", path=ROOT / ".uv" / "bin") or shutil.which("uv")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (UV and shutil.which("git") and (ROOT / ".git").exists()),
        reason="install tests need git, a clone and uv: run `make setup`",
    ),
]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(requirement, folder):
    """A new environment with the requirement, and only what it asks for, at locked versions."""
    locked = run(
        UV, "export", "--frozen", "--all-extras", "--no-emit-project", "--no-hashes", cwd=ROOT
    )
    (folder / "locked.txt").write_text(locked)
    run(UV, "venv", "--python", sys.executable, "env", cwd=folder)
    run(
        UV, "pip", "install", "--python", "env", "--constraints=locked.txt", requirement, cwd=folder
    )
    return folder / "env" / "bin"


def run_readme_example(scripts, folder):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example = re.search(r"^```python\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)[1]
    (folder / "example.py").write_text(example + "\nimport prederr; print(prederr.__file__)")
    printed = run(scripts / "python", "-I", "-W", "error", "example.py", cwd=folder)
    assert Path(printed.splitlines()[-1]).is_relative_to(folder)


def study_a_table(scripts, folder):
    table = shutil.copy(ROOT / "examples/own-set/exercises/data/clinic.csv", folder)
    run(scripts / "prederr", "study", table, "--response", "ill", "--out", "r.html", cwd=folder)
    assert (folder / "r.html").exists()


def set_and_grade_the_terms_assessment(scripts, folder):
    """By the commands on the instructors' page. The class hands in the solutions and the blank."""
    page = (ROOT / "appendix" / "instructors.md").read_text(encoding="utf-8")
    for command in re.findall(r"(?m)^prederr ((?:exam|challenge|release) .*)", page):
        run(scripts / "prederr", *command.split(), cwd=folder)
    for name in ["midterm", "project"]:
        solutions, handed_in = folder / name / "solutions" / f"{name}.md", folder / name / "class"
        handed_in.mkdir()
        shutil.copy(solutions, handed_in / "full.md")
        shutil.copy(folder / name / "handouts" / f"{name}.zip", handed_in / "blank.zip")
        sandbox = [] if shutil.which("bwrap") else ["--no-sandbox"]
        run(scripts / "prederr", "grade", solutions, handed_in, *sandbox, cwd=folder / name)
        grades = pd.read_csv(folder / name / "graded" / "grades.csv", index_col="student")
        for exercise in ExerciseSet(solutions).exercises:
            assert grades[exercise.name].to_dict() == {"blank": 0, "full": exercise.points}


def test_from_a_wheel(tmp_path):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.split("/")[0] for name in archive.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"prederr", "prederr_apps"}
    scripts = install(wheel, tmp_path)
    run_readme_example(scripts, tmp_path)
    study_a_table(scripts, tmp_path)
    installed = run(UV, "pip", "freeze", "--python", "env", cwd=tmp_path).lower()
    assert "sphinx" not in installed
    assert "jupyter" not in installed


def test_from_a_git_url_with_the_course(tmp_path):
    """A student with one downloaded notebook and no clone gets replies from the checks."""
    scripts = install(f"prederr[course] @ git+{ROOT.as_uri()}", tmp_path)
    run_readme_example(scripts, tmp_path)
    study_a_table(scripts, tmp_path)
    set_and_grade_the_terms_assessment(scripts, tmp_path)
    assert "sphinx" not in run(UV, "pip", "freeze", "--python", "env", cwd=tmp_path).lower()

    run(
        UV,
        "pip",
        "install",
        "--python",
        "env",
        "--constraints=locked.txt",
        "nbclient",
        cwd=tmp_path,
    )
    notebook = Path(shutil.copy(ROOT / "exercises" / "classification-metrics.ipynb", tmp_path))
    run(scripts / "jupyter", "execute", "--inplace", notebook.name, cwd=tmp_path)
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    checks = [cell for cell in cells if "".join(cell["source"]).startswith('check("')]
    assert checks
    for cell in checks:
        assert "○" in "".join(cell["outputs"][0]["data"]["text/plain"])  # not answered yet
