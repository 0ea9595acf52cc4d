"""Composing a run from Hydra groups."""
