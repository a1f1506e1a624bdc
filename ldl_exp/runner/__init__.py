"""Runs and sweeps, with their side effects: folders and tracking."""
