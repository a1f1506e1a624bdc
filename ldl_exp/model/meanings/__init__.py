"""Meaning vectors: checking, labelling and simulating them, and composing them from features."""
