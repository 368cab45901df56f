"""Grade a class. `batch` ties the steps together, and docs/grading.md describes them.

Only `forkserver`, `kernel` and `stand_ins` run on the students' side. Nothing from there is
trusted.
"""
