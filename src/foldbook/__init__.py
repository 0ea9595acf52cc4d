"""Train, score and track models on small, precious data."""
