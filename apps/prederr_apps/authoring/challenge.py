"""Draw a challenge, and write it as a set."""

from pathlib import Path

import numpy as np

from prederr.course.challenge import Challenge
from prederr_apps.authoring.source import read_blocks
from prederr_apps.authoring.traps import TRAPS
from prederr_apps.authoring.worked import workspace_in
from prederr_apps.authoring.writing import name_of_new_set, write


def _draw(trap: str, rng: np.random.Generator, solutions: Path, lesson: str) -> Challenge:
    """Write one sample beside the solutions, and run them on it, since they scale the marks."""
    train, new = (rows.round(1) for rows in TRAPS[trap].draw(rng))
    outcomes = new.pop(TRAPS[trap].outcome)
    data = solutions.parents[1] / "exercises" / "data"
    data.mkdir(parents=True, exist_ok=True)
    train.to_csv(data / "train.csv", index=False)
    new.to_csv(data / "new.csv", index=False)
    cells = [block.text for block in read_blocks(solutions) if block.is_code]
    with workspace_in(data.parent) as space:
        for cell in cells:
            space.run(cell)
    return Challenge(
        outcomes.tolist(),
        baseline=float(np.mean((outcomes - train[outcomes.name].mean()) ** 2)),
        error=float(np.mean((outcomes - space.names["predictions"]) ** 2)),
        low=float(space.names["low"]),
        high=float(space.names["high"]),
        lesson=lesson,
    )


def write_challenge(out: Path, trap: str | None, seed: int, book: str = "") -> Path:
    """Write the data, the solutions and the checks. Give the path of the solutions."""
    name, rng = name_of_new_set(out), np.random.default_rng(seed)
    drawn = rng.choice(list(TRAPS))  # in any case, so that naming this trap gives the same rows
    trap = trap or str(drawn)
    solutions = out / "solutions" / f"{name}.md"
    write(solutions, f"traps/{trap}.md", name=name, seed=seed, **vars(TRAPS[trap]))
    chapter = f"{book}/chapters/leakage.html" if book else "chapters/leakage.html in the book"
    lesson = f"{TRAPS[trap].lesson} See the chapter on leakage: {chapter}."

    # A 90% interval misses in one sample of ten. A whole class shares the sample, and would all
    # lose marks for sound work, so such a sample is drawn again.
    while True:
        challenge = _draw(trap, rng, solutions, lesson)
        if challenge.low < challenge.error < challenge.high:
            break
    write(out / "exercises" / "checks" / f"{name}.py", "challenge-checks.txt", challenge=challenge)
    return solutions
