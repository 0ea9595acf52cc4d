# Each value of dataset.fold is scored by a model of the other rows.
kind: given
