# Grouped k-fold: all the rows of a subject (dataset.group) are in one fold.
kind: group
folds: 5
repeats: 1
