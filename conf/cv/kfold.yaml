# Shuffled k-fold. The rows of a subject, and duplicate rows, still stay in one fold.
kind: kfold
folds: 5
repeats: 1
