"""Reading one handed-in file."""

import ast
import inspect

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prederr.course import comparisons, probe
from prederr_apps.authoring.cells import effects, statements, without_magics
from prederr_apps.authoring.student_copy import FORMAT, PLACEHOLDER
from prederr_apps.grading.files import Unreadable
from prederr_apps.grading.notebooks import Cell, Notebook, read_notebook
from tests.course.cohort import cells, dump, notebook

SUFFIXES = [".ipynb", ".md", ".py"]
SAVED = {
    "as it is": lambda data: data,
    "on Windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "after blank lines": lambda data: b"\n\n" + data,
    "with a stray byte": lambda data: data.replace(b"spam filter flags", b"caf\xe9"),
}


def written(week_one, result, suffix=".ipynb"):
    read = read_notebook(f"a{suffix}", dump(result, suffix))
    return read.written_answer(week_one.questions[0], week_one.given)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_form_gives_the_same_code(suffix, saved):
    data = dump(notebook(cells(), "The spam filter flags mail."), suffix)
    read = read_notebook(f"a{suffix}", SAVED[saved](data))
    code = [tree for c in read.cells if c.is_code and (tree := ast.unparse(ast.parse(c.source)))]
    assert code == [ast.unparse(ast.parse(cell)) for cell in cells()]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("text", "answer"), [("One.\n\n# Two", "One.\n\n# Two"), (PLACEHOLDER, "")]
)
def test_the_written_answer_is_found(week_one, suffix, text, answer):
    assert written(week_one, notebook(cells(), text), suffix) == answer


def test_a_written_answer_may_quote_its_question(week_one):
    text = "Why might its users care more about precision than about sensitivity?\nLost mail."
    assert written(week_one, notebook(cells(), text)) == text


def test_a_pasted_picture_does_not_crowd_out_a_written_answer(week_one):
    text = f"![sketch](data:image/png;base64,{'A' * 30_000})\nMine."
    assert written(week_one, notebook(cells(), text)) == "![sketch](picture)\nMine."


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_written_answer_typed_as_comments_is_found(week_one, suffix):
    result = notebook(cells(), PLACEHOLDER)
    (place,) = [i for i, cell in enumerate(result.cells) if "written_answer" in cell.metadata]
    result.cells.insert(place + 1, nbformat.v4.new_code_cell("# Lost mail\n# costs more."))
    assert written(week_one, result, suffix) == "Lost mail\ncosts more."


def test_pasted_colours_and_spaces_do_not_hide_a_written_answer(week_one):
    result = notebook(cells(), "\x1b[31mMine.\x1b[0m")
    for cell in result.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace(" ", "\xa0")
    assert written(week_one, result, ".md") == "Mine."


def test_a_written_answer_typed_over_its_prompt_is_found(week_one):
    result = notebook(cells())
    (cell,) = [cell for cell in result.cells if "written_answer" in cell.metadata]
    cell.source = "Mine."
    assert written(week_one, result) == "Mine."
    result.cells.remove(cell)
    assert written(week_one, result) is None


def test_markdown_without_code_cells_is_not_called_the_wrong_assignment():
    with pytest.raises(Unreadable, match="no code cells"):
        read_notebook("a.md", b"# Week one\n\n```\nprecision = 0.75\n```\n")


def test_a_newer_format_is_refused():
    result = notebook(cells())
    result.metadata.prederr.format = FORMAT + 1
    with pytest.raises(Unreadable, match="newer prederr"):
        read_notebook("a.ipynb", dump(result))


@pytest.mark.parametrize(
    "data",
    [b" ", b"[]", b"{}", b'{"cells": 3}', b"<html>", b"[" * 10**5, "{}".encode("utf-16")],
    ids=range(7),
)
def test_what_is_not_a_notebook_is_unreadable(data):
    with pytest.raises(Unreadable):
        read_notebook("a.ipynb", data)


@pytest.mark.parametrize(
    ("code", "made_for", "ours"),
    [
        ("", "hw", True),
        ("check = checker('hw')", None, True),
        ("x, b = 1, 2", None, True),
        ("print(a == 1)", None, False),
        ("a = 1", "other", False),
        ("checker('other')\na = 1", None, False),
        ("a: float = 1\ndef b(): ...", "other", True),
    ],
)
def test_which_assignment_it_is(code, made_for, ours):
    assert Notebook([Cell(code)], "", {"set": made_for}).is_for("hw", ["a", "b", "c"]) == ours


@pytest.mark.parametrize("module", [comparisons, probe, inspect])
def test_a_script_is_cut_only_between_statements(module):
    source = inspect.getsource(module)
    assert [len(ast.parse(cell).body) for cell in statements(source) if cell[0] != "#"] == [
        1
    ] * len(ast.parse(source).body)


def test_a_broken_script_is_cut_around_its_fault():
    pieces = ["@cache\ndef f(:\n    pass", "if a:\n    b = [\n]\nelse:\n    b = 1", "c = 2"]
    pieces += ['def g():\n    """One.\nTwo.\n"""', "d = 3\n'''\nA note.\n'''"]
    assert statements("\n".join(pieces)) == pieces


@given(st.text("ab=(: \n@'\"", max_size=40))
def test_cutting_a_script_loses_nothing(script):
    assert "".join("".join(statements(script)).split()) == "".join(script.split())


@pytest.mark.parametrize(
    ("code", "sets", "checks"),
    [
        ("a, b = c = f(d)", "abc", ""),
        ("for a in b:\n    c[0] += 1\n    print(check('x'))", "ac", "x"),
        ("def a():\n    b = 1\n    check('x')", "a", ""),
        ("a = %time f(b)", "a", ""),
        ("a = !pwd", "a", ""),
        ("a, b = (1 +", "ab", ""),
        ("def a(b:\n    c = 1", "a", ""),
        ("%time a = check(exercise='x')", "a", "x"),
        ("'check(\"x\")'; check()", "", ""),
    ],
)
def test_what_a_statement_sets_and_checks(code, sets, checks):
    assert effects(code) == (set(sets), set(checks))


@pytest.mark.parametrize(
    "line",
    ["x = !pwd", "len?", "??np.mean", "! ls \\\n-l", "a, b = %sx ls", "pip install x", "x = (1 +"],
)
def test_a_line_that_is_not_python_does_not_cut_the_next_statement(line):
    going_on = "y = f(\na,\nb)"
    assert statements(f"{line}\n{going_on}\nz = 1") == [line, going_on, "z = 1"]


def test_magics_are_dropped_but_not_from_strings():
    text = "a = '''\n%s\n'''"
    assert without_magics(f"%%time\n%time b = 1\n!ls\n{text}") == f"pass\nb = 1\npass\n{text}"
    assert without_magics("(a\n %b)") == "(a\n %b)"
