"""Saved models as folders of JSON, Parquet and .npy, and their migrations. Nothing in them is ever executed."""
