# Each stretch of dataset.time is scored by a model of the rows before it.
kind: forward
folds: 5
period: null  # day, week, month, quarter or year, to score the last calendar periods
