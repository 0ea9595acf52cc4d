# Stratified k-fold, with all the rows of a subject in one fold.
kind: stratified_group
folds: 5
repeats: 1
