# Stratified k-fold: each fold has about the same class proportions.
kind: stratified
folds: 5
repeats: 1
