"""The ways in which a model is put to the test."""
