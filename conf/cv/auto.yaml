# Follows the columns' roles: a fold column, else groups, else time, else shuffled rows.
kind: auto
folds: 5
repeats: 1
