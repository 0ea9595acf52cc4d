"""From a Dataset's columns to the matrix that a model takes."""
