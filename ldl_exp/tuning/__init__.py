"""Searching settings with Optuna, on validation words."""
