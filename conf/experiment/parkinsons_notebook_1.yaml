# @package _global_
# THE PUBLISHED NOTEBOOK'S PROTOCOL, step 1: visit month and horizon. It fills missing scores with 0 and puts a
# patient's rows on both sides of a fold, so its score is not one to quote. See experiments/parkinsons/.
defaults:
  - override /dataset: parkinsons
  - override /features: plain_columns
  - override /model: catboost
  - override /cv: kfold
name: "notebook protocol, step 1: baseline"
seed: 2023
metric: smape
dataset:
  missing_targets: 0
features:
  columns: [visit_month, horizon]
cv:
  protocol: sklearn
postprocess:
  minimise: false
  round: true
by_model:
  catboost:
    joint: true
    iterations: 5000
    patience: 200
    learning_rate: 0.03
    depth: 6
    l2_leaf_reg: 3
    random_strength: 1
