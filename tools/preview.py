"""Build some pages alone, and write their text and screenshots for the author to look at.

    python -m tools.preview chapters/optimism.md --out /tmp/preview [--phone]

Links to other pages are listed, not checked. Any other warning is a failure.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from playwright.sync_api import sync_playwright

from tools.browser import bad_maths, launch, visit

ROOT = Path(__file__).resolve().parents[1]
TILE_HEIGHT = 1500
ELSEWHERE = re.compile(
    r"cross-reference target not found: '[\w./-]+'|Unknown source document|local id not found in"
    r"|label '.*' not found|prf:ref reference target|undefined label|unknown document"
    r"|py:\w+ reference target|could not find bibtex key|term not in glossary"
    r"|a step must name its exercises"
)
WARNING = re.compile(r"^(?=.*\b(?:WARNING|ERROR|CRITICAL): )", re.MULTILINE)


def lay_out(pages: list[Path], source: Path) -> list[str]:
    """Make a small book of the pages, with empty chapters around them to keep their numbers."""
    shutil.rmtree(source, ignore_errors=True)
    (source / "exercises").mkdir(parents=True)
    for shared in ["references.bib", "_config.yml", "tools", "exercises/checks", "exercises/data"]:
        (source / shared).symlink_to(ROOT / shared)
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text())
    toc["parts"] = [part for part in toc["parts"] if part.get("numbered")]
    listed = ["index", *(entry["file"] for part in toc["parts"] for entry in part["chapters"])]
    names = [
        page.stem if page.stem == "index" else f"{page.parent.name}/{page.stem}" for page in pages
    ]
    others = sorted({*names, "appendix/bibliography"} - {*listed})
    toc["parts"].append({"caption": "Preview", "chapters": [{"file": name} for name in others]})
    (source / "_toc.yml").write_text(yaml.safe_dump(toc))
    for name in listed + others:
        (source / name).parent.mkdir(exist_ok=True)
        if name not in names:
            body = "```{bibliography}\n:all:\n```\n" if name == "appendix/bibliography" else ""
            (source / f"{name}.md").write_text(f"# {name}\n\n{body}")
    for name, page in zip(names, pages, strict=True):
        shutil.copy(page, source / f"{name}{page.suffix}")
    return names


def build(source: Path) -> list[str]:
    """Build the small book and return its faults."""
    done = subprocess.run(
        [Path(sys.executable).with_name("jupyter-book"), "build", source],
        env={**os.environ, "BOOK_JOBS": "1", "NO_COLOR": "1"},
        capture_output=True,
        text=True,
    )
    log = re.sub(r"\x1b\[[\d;]*m", "", done.stderr).replace(f"{source}/", "")
    if done.returncode:
        sys.exit(log)
    print(*re.findall(r"\S+: \S+ CPU seconds", done.stdout), sep="\n")
    faults = []
    for warning in WARNING.split(log)[1:]:
        if ELSEWHERE.search(warning):
            print("not checked:", warning.splitlines()[0].replace("WARNING: ", ""))
        else:
            faults.append(warning.strip())
    return faults


def photograph(site: Path, names: list[str], out: Path, width: int) -> list[str]:
    """Write each page's text and screenshots, and return the faults that a browser sees."""
    faults = []
    with sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": width, "height": TILE_HEIGHT})
        for name in names:
            visit(page, site / f"{name}.html")
            faults += [f"{name}: bad TeX: {formula}" for formula in bad_maths(page)]
            stem = name.replace("/", "-")
            article = page.locator("article.bd-article")
            text = article.evaluate(READABLE_TEXT)
            (out / f"{stem}.txt").write_text(text, encoding="utf-8")
            box = article.bounding_box()
            assert box is not None
            tops = range(0, int(box["y"] + box["height"]), TILE_HEIGHT - 100)
            for tile, top in enumerate(tops, 1):
                page.evaluate("top => scrollTo({top, behavior: 'instant'})", top)
                page.screenshot(
                    path=out / f"{stem}-{width}-{tile:02}.png",
                    clip={"x": box["x"], "y": 0, "width": box["width"], "height": TILE_HEIGHT},
                    timeout=0,
                )
            print(f"{out / stem}.txt and {out / stem}-{width}-01.png to -{len(tops):02}.png")
    return faults


# The page's text with each formula on one line.
READABLE_TEXT = """article => {
  const copy = article.cloneNode(true);
  copy.querySelectorAll("mjx-container").forEach(maths => maths.replaceWith(maths.textContent));
  copy.querySelectorAll(".headerlink").forEach(link => link.remove());
  article.after(copy);
  const text = copy.innerText;
  copy.remove();
  return text;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=ROOT / "_build/preview")
    parser.add_argument("--phone", action="store_true", help="also photograph at 390 px")
    parser.add_argument("--no-browser", action="store_true", help="build only")
    options = parser.parse_args()
    out = options.out.resolve()
    source = out / "preview-book"
    names = lay_out([page.resolve() for page in options.pages], source)
    faults = build(source)
    site = source / "_build/html"
    print(f"The pages are in {site}")
    if not options.no_browser:
        for width in [390, 1280] if options.phone else [1280]:
            faults += photograph(site, names, out, width)
    if faults:
        sys.exit("\n".join(["FAILED", *dict.fromkeys(faults)]))


if __name__ == "__main__":
    main()
