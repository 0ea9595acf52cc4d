# Shuffled folds. Groups and copies of a row still stay together.
kind: kfold
folds: 5
repeats: 1
