# Takes any of LightGBM's parameters; null follows the size of the data.
_target_: foldbook.models.lightgbm.lightgbm
n_estimators: 2000  # at most; early stopping inside the fold chooses the number
patience: 40  # null to fit all the rounds
learning_rate: null
num_leaves: null
min_child_samples: null
colsample_bytree: null
subsample: null
reg_lambda: null
extra_trees: null
space:
  learning_rate: {low: 0.02, high: 0.2, log: true}
  num_leaves: {low: 4, high: 128, log: true}
  min_child_samples: {low: 2, high: 60, log: true}
  colsample_bytree: {low: 0.3, high: 1.0}
  subsample: {low: 0.6, high: 1.0}
  reg_lambda: {low: 1.0e-3, high: 30.0, log: true}
  extra_trees: {choices: [false, true]}
