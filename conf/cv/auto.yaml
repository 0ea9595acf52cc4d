# Uses your fold column, or else grouped folds, or else forward folds, or else shuffled folds.
kind: auto
folds: null  # null for 5, or for one held-out fifth of a very large table
repeats: 1
