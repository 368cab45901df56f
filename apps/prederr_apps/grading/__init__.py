"""Grade a class. `batch` ties the steps together, and docs/grading.md describes them.

Only `nursery`, `kernel` and `bridges` run on the students' side. Nothing from there is trusted.
"""
