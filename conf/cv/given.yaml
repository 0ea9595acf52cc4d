# Your own folds: test on each value of dataset.fold, after training on the other rows.
kind: given
