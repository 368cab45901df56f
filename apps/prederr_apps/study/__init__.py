"""A table in, a report out: reading, checking, the design and the page."""
