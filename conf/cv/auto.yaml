# Follows the columns' roles: a fold column, else groups, else time, else shuffled rows.
kind: auto
folds: null  # null for 5, or for one held-out fifth of a very large table
repeats: 1
