"""Grading a class: its jobs, its `--out` folder, regrading and adjustments."""
