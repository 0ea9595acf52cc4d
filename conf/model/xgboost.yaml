# XGBoost. Needs the `xgboost` extra. null follows the size of the data, or else is the library's default.
_target_: foldbook.models.xgboost.xgboost
n_estimators: 2000  # at most; early stopping inside the fold chooses the number
patience: 40  # null to fit all the rounds
learning_rate: null
max_depth: null
min_child_weight: null
subsample: null
colsample_bytree: null
reg_lambda: null
space:
  learning_rate: {low: 0.02, high: 0.2, log: true}
  max_depth: {low: 2, high: 9}
  min_child_weight: {low: 0.05, high: 20.0, log: true}
  subsample: {low: 0.6, high: 1.0}
  colsample_bytree: {low: 0.3, high: 1.0}
  reg_lambda: {low: 1.0e-3, high: 30.0, log: true}
