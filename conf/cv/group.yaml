# Each subject of dataset.group lies in one fold.
kind: group
folds: 5
repeats: 1
