# Takes any of CatBoost's parameters; null follows the size of the data.
_target_: foldbook.models.catboost.catboost
joint: false  # true fits several targets in one model (MultiRMSE)
iterations: null  # at most; early stopping inside the fold chooses the number
patience: 60  # null to fit all the rounds
learning_rate: null
depth: null
l2_leaf_reg: null
random_strength: null
space:
  learning_rate: {low: 0.03, high: 0.2, log: true}
  depth: {low: 3, high: 8}
  l2_leaf_reg: {low: 0.5, high: 30.0, log: true}
  random_strength: {low: 0.1, high: 10.0, log: true}
