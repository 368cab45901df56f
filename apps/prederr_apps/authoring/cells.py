"""Cut Python source into the statements that are run one at a time. Nothing here runs it."""

import ast
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from threading import Lock

# In code that does not parse, these bound the search for where each statement ends.
MAX_CONTINUATIONS = 30
MAX_TO_REJOIN = 1_000

_PARSING = Lock()  # `ast.parse` is not thread-safe in Python 3.11
_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[\w@%!]")
# A magic or a shell command, which may be assigned and may go on after a backslash; or `name?`.
_MAGIC = re.compile(
    r"^([ \t]*+(?:[\w, ]+= *)?)(?:(?:%%?[a-z]|!(?!=))(?:.*\\\n)*.*|\?+[\w.]+|[\w.]+\?+ *)$",
    re.MULTILINE,
)
_WRAPPER = re.compile(r"^%%(?:time|timeit|capture|prun)\b.*$", re.MULTILINE)
_TIME = re.compile(r"^([ \t]*+(?:[\w, ]+= *)?)%time +", re.MULTILINE)
_TARGET = re.compile(r"^def +(\w+)|^([\w, ]+)=(?!=)", re.MULTILINE)
CODE_LINE = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
_STRING = re.compile(r"(\"\"\"|''').*?\1", re.DOTALL)


def _tree(code: str) -> ast.Module | None:
    try:
        # The compiler warns of odd escapes and literals under this name, which the command hides.
        with _PARSING:
            return ast.parse(code, "<submission>")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_magics(cell: str) -> str:
    """A cell as plain Python. What ``%time`` or ``%%capture`` wraps still runs."""
    if not _MAGIC.search(cell) or _tree(cell):  # a line may go on from the last with `%name`
        return cell
    cell = _TIME.sub(r"\1", cell)
    strings = [string.span() for string in _STRING.finditer(cell)]

    def stand_in(magic: re.Match) -> str:
        if any(start < magic.start() < end for start, end in strings):
            return magic[0]
        statement = "None" if magic[1].strip() else "pass"
        return magic[1] + statement + "\n" * magic[0].count("\n")  # no line changes its number

    return _MAGIC.sub(stand_in, cell)


def _parse(code: str) -> ast.Module | None:
    return _tree(without_magics(code))


def _rejoined(lines: list[str], starts: list[int]) -> list[int]:
    """The starts, but for those inside a statement that goes on at the margin."""
    kept, ends = [], [*starts[1:], len(lines)]
    inside_until = 0
    for position, start in enumerate(starts):
        if start >= inside_until:
            kept.append(start)
            tries = ends[position : position + MAX_CONTINUATIONS]
            inside_until = next((end for end in tries if _parse("\n".join(lines[start:end]))), 0)
    return kept


def statements(cell: str) -> list[str]:
    """The top-level statements of a cell or a script, each with the comments that follow it."""
    cell = textwrap.dedent(_WRAPPER.sub("", cell))
    if cell.lstrip().startswith("%%"):  # the rest is not Python
        return [cell]
    lines = cell.split("\n")
    if module := _parse(cell):
        firsts = [[*getattr(node, "decorator_list", []), node][0] for node in module.body]
        ends = [0, *(node.end_lineno or 0 for node in module.body)]
        starts = [n.lineno - 1 for n, end in zip(firsts, ends, strict=False) if n.lineno > end]
    else:
        # Indented, the lines of a long string are not taken for statements.
        outline = _STRING.sub(lambda string: string[0].replace("\n", "\n "), cell)
        starts = [
            number
            for number, line in enumerate(outline.split("\n"))
            if _STATEMENT.match(line) and not lines[number - 1].startswith("@")
        ]
        if len(starts) <= MAX_TO_REJOIN:
            starts = _rejoined(lines, starts)
    return ["\n".join(lines[a:b]) for a, b in pairwise(sorted({0, *starts, len(lines)}))]


def _outer(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run with a statement, which leaves out the bodies that it defines."""
    waiting = [node]
    for node in waiting:
        yield node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def is_blank(statement: str) -> bool:
    """Whether it is still ``name = ...``, or a function that has a ``...`` and returns no more."""
    match getattr(_parse(statement) if "..." in statement else None, "body", None):
        case [ast.Assign(value=value)]:
            return ast.unparse(value) == "..."
        case [ast.FunctionDef(body=body) as function]:
            returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
            return {*map(ast.unparse, [body[-1], *returns])} <= {"...", "return ..."}
    return False


def effects(statement: str) -> tuple[set[str], set[str]]:
    """The names that a statement sets, and the exercises that it checks by name."""
    tree = _parse(statement)
    if not tree:  # what it was meant to set, so that its error can be given as the reason
        target = _TARGET.search(statement)
        return set(re.findall(r"\w+", target[1] or target[2]) if target else []), set()
    bound, checked = set(), set()
    for node in _outer(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name):
                bound.add(name)
            case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                bound.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name)
            case ast.Call(ast.Name("check"), [ast.Constant(str(name))]):
                checked.add(name)
            case ast.Call(ast.Name("check"), [], [ast.keyword(value=ast.Constant(str(name)))]):
                checked.add(name)
    return bound, checked
