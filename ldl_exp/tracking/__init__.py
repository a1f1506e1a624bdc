"""Keeping track of runs: a record in each run's folder, and its copy in MLflow."""
