"""Build each deck in ``slides/`` from the chapters. docs/slides.md has the markup."""
