"""Exercises and questions: describe them, and check an answer.

A notebook needs only `checker`. The other names here are the vocabulary of a checks file.
"""

from prederr.course.checking import checker
from prederr.course.comparisons import Close, Figures, MonteCarlo, Satisfies, Table, Unordered
from prederr.course.exercise import Exercise, Function, Mistake, Score, Scored, Value
from prederr.course.questions.asking import question

__all__ = [
    "Close",
    "Exercise",
    "Figures",
    "Function",
    "Mistake",
    "MonteCarlo",
    "Satisfies",
    "Score",
    "Scored",
    "Table",
    "Unordered",
    "Value",
    "checker",
    "question",
]
