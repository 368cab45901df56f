from prederr.resampling.folds import make_folds, ordered_by  # noqa: F401
