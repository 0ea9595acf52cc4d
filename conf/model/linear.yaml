# Ridge or logistic regression.
_target_: foldbook.models.linear.linear
penalty: null  # null to choose it inside each fold
space:
  penalty: {low: 1.0e-3, high: 1.0e+4, log: true}
