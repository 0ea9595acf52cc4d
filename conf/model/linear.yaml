# Penalised linear or logistic regression. The default is ridge; model.l1_ratio (0 to 1) mixes in the lasso.
_target_: foldbook.models.linear.linear
penalty: null  # its strength, or 0 for none; null (ridge), l1 (lasso) or elasticnet tunes the strength within each fold
space:
  penalty: {low: 1.0e-3, high: 1.0e+4, log: true}
