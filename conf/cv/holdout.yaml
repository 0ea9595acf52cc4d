# One split: by subject, else the latest rows if there is a time, else at random.
kind: holdout
test_size: null  # a share or a number of rows; null for a fifth, or for what train_size leaves
train_size: null
repeats: 1
