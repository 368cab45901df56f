"""Make a rebuild give the verdict and the pages that a build from nothing would."""

import hashlib
import logging
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.logging import WarningStreamHandler

# What a page's output depends on, besides its own text.
INPUTS = ["lib/**/*", "apps/**/*", "exercises/*/**/*", "tools/book/**/*.py", "uv.lock"]


def fingerprint(root: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in INPUTS for path in root.glob(pattern)):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(root).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()


def watch_warnings(app: Sphinx) -> None:
    """Have the next build read again each page that drew a warning.

    Sphinx warns about a page only when it reads it. Left alone, it would pass a broken page the
    second time.
    """

    def note(warning: logging.LogRecord) -> bool:
        message = warning.getMessage().replace("\\", "/")
        app.env.reread_always.update(page for page in app.env.found_docs if page in message)
        return True

    # Only in this handler does a message start with the name of its page.
    for handler in logging.getLogger("sphinx").handlers:
        if isinstance(handler, WarningStreamHandler):
            handler.addFilter(note)


def setup(app: Sphinx) -> None:
    # Sphinx reads every page again when a setting marked "env" changes.
    app.add_config_value("book_fingerprint", fingerprint(app.srcdir), "env")
    app.connect("builder-inited", watch_warnings)
    # Write every page, since an edit to one can break or renumber a reference on any other.
    app.connect("env-updated", lambda app, env: env.found_docs)
