# One train/test split. It holds out subjects, or else the latest rows, or else random rows.
kind: holdout
test_size: null  # a proportion or a number of rows; null for a fifth, or for the rows that train_size leaves
train_size: null
repeats: 1
