"""Where this copy of the book is published, as far as the build can tell."""

import os
import re
import subprocess
from argparse import ArgumentTypeError
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sphinx.errors import ConfigError

from prederr_apps.options import site_address


def git(root: Path, *arguments: str) -> str:
    """What git prints; nothing outside a repository or without git."""
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return done.stdout.strip()


def web_address(remote: str) -> str | None:
    """The public page of a repository on GitHub or GitLab, without any user name or token."""
    match = re.fullmatch(
        r"(?:\w+://)?(?:[^@/]+@)?(github\.com|gitlab\.com)[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?",
        remote.strip(),
    )
    return f"https://{match[1]}/{match[2]}" if match else None


@dataclass(frozen=True)
class Addresses:
    """Each is empty where it is not known."""

    site: str
    repository: str
    branch: str
    notebook_branch: str

    @classmethod
    def find(cls, root: Path) -> "Addresses":
        given = os.environ.get("BOOK_REPO_URL")
        remote = git(root, "remote", "get-url", "origin") if given is None else given
        repository = web_address(remote)
        if given and not repository:
            raise ConfigError("BOOK_REPO_URL must look like https://github.com/OWNER/NAME")
        try:
            site = site_address(os.environ.get("BOOK_SITE_URL", ""))
        except ArgumentTypeError as error:
            raise ConfigError(f"BOOK_SITE_URL {error}") from None
        branch = os.environ.get("BOOK_REPO_BRANCH") or git(root, "branch", "--show-current")
        notebooks = os.environ.get("BOOK_NOTEBOOK_BRANCH", "book-notebooks")
        return cls(site, repository or "", branch or "HEAD", notebooks)

    def binder(self, notebook: str) -> str:
        if not self.repository:
            return ""
        host, project = self.repository.removeprefix("https://").split("/", 1)
        spec = f"gh/{project}" if host == "github.com" else f"gl/{quote(project, safe='')}"
        branch = quote(self.branch, safe="")
        return f"https://mybinder.org/v2/{spec}/{branch}?urlpath=lab/tree/notebooks/{notebook}"

    def colab(self, notebook: str) -> str:
        """Colab opens only what is on GitHub, where the workflow gives the notebooks a branch."""
        project = self.repository.removeprefix("https://github.com/")
        if project == self.repository or not self.notebook_branch:
            return ""
        place = f"{project}/blob/{quote(self.notebook_branch)}/{notebook}"
        return f"https://colab.research.google.com/github/{place}"

    def requirement(self, wheel: str) -> str:
        """What to give pip. The site's wheel comes first: it needs no git, and fits the pages."""
        if self.site:
            return f"{self.site}/notebooks/{wheel}"
        if self.repository:
            return f"prederr @ git+{self.repository}@{quote(self.branch)}"
        return f"./{wheel}"
