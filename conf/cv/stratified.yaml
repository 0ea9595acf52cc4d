# Shuffled folds with the same share of each class.
kind: stratified
folds: 5
repeats: 1
