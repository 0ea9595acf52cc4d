# Rolling origin: test on each period of dataset.time, after training on the earlier rows.
kind: forward
folds: 5
period: null  # day, week, month, quarter or year, to test on the latest calendar periods
