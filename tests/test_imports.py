"""Imports run one way: from the applications to the library, and down through its parts."""

import ast
import graphlib
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import prederr

ROOT = Path(__file__).parents[1]
PACKAGES = {"prederr", "prederr_apps"}
BASE = {"inputs", "results", "plots"}
MAY_IMPORT = {
    "inputs": set(),
    "results": set(),
    "resampling": {"inputs", "metrics"},
    "plots": {"inputs"},
    "datasets": set(),
    "metrics": BASE,
    "models": BASE | {"resampling"},
    "simulation": BASE | {"metrics", "models", "resampling"},
    "estimation": BASE | {"metrics", "models", "resampling"},
    "course": set(),
    # The applications
    "options": {"course"},
    "study": BASE | {"options"},
    "authoring": {"course", "options"},
    "grading": {"course", "options", "authoring"},
    "cli": {"study", "authoring", "grading"},
}


def modules_in(folder, start):
    return {
        path: path.relative_to(ROOT / start).with_suffix("").parts
        for path in (ROOT / folder).rglob("*.py")
    }


FILES = modules_in("lib", "lib") | modules_in("apps", "apps")
WITH_TOOLS = FILES | modules_in("tools", "")


def imported(path):
    """The dotted names that a file imports, inside functions too."""
    package = ".".join(WITH_TOOLS[path][:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imported_by(part):
    return [name for path, parts in FILES.items() if parts[1] == part for name in imported(path)]


def uses(part):
    names = [name.split(".") for name in imported_by(part)]
    return {name[1] for name in names if name[0] in PACKAGES and name[1:]} - {part}


def loaded_by(code):
    """The top-level modules that a fresh interpreter holds after the code, and what it printed."""
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    done = subprocess.run(
        [sys.executable, "-c", report + code], capture_output=True, text=True, check=True
    )
    return {name.partition(".")[0] for name in done.stderr.split()}, done.stdout


@pytest.mark.parametrize("part", sorted({parts[1] for parts in FILES.values()} - {"__init__"}))
def test_a_part_imports_only_those_below_it(part):
    assert uses(part) <= MAY_IMPORT[part]


@pytest.mark.parametrize("part", ["simulation", "estimation", "models"])
def test_the_engine_is_used_through_its_door(part):
    names = imported_by(part)
    modules = {name.rpartition(".")[0] for name in names if name.startswith("prederr.resampling.")}
    assert modules == {"prederr.resampling.routes" if part == "models" else "prederr.resampling"}


@pytest.mark.parametrize("folder", ["lib", "apps", "tools"])
def test_no_files_import_each_other_in_a_circle(folder):
    paths = {
        ".".join(parts).removesuffix(".__init__"): path
        for path, parts in WITH_TOOLS.items()
        if path.is_relative_to(ROOT / folder)
    }
    graph = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imported(path)}
        for module, path in paths.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(paths)


def test_a_study_uses_only_the_public_names():
    source = "".join(
        path.read_text("utf-8") for path, parts in FILES.items() if parts[1] == "study"
    )
    assert {"Tuned", "evaluate"} <= set(re.findall(r"\bpe\.(\w+)", source)) <= set(prederr.__all__)


@pytest.mark.slow
def test_importing_the_library_loads_no_application():
    loaded, _ = loaded_by("import prederr.course")
    assert "sklearn" in loaded and "prederr_apps" not in loaded
    assert all(getattr(prederr, name) for name in prederr.__all__)


@pytest.mark.parametrize(
    ("option", "says"), [("--help", "grade"), ("--version", f"prederr {version('prederr')}")]
)
def test_the_command_answers_without_loading_the_library(option, says):
    loaded, printed = loaded_by(f"from prederr_apps.cli import main; main([{option!r}])")
    assert says in printed
    assert not loaded & {"prederr", "numpy"}


@pytest.mark.slow
def test_the_library_declares_what_it_imports_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["course"]
    modules = {name.partition(".")[0] for path in FILES for name in imported(path)}
    owners = packages_distributions()
    used = {owners[module][0] for module in modules - sys.stdlib_module_names - PACKAGES}
    assert set(map(canonicalize_name, used)) == {
        canonicalize_name(Requirement(line).name) for line in declared
    }
