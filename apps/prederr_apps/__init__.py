"""What the command ``prederr`` runs: studies, the making of exercise sets, and grading."""
