# Each subject lies in one fold, and the classes are spread evenly.
kind: stratified_group
folds: 5
repeats: 1
