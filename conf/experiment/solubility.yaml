# @package _global_
# The default features and GP on the published split: 50 molecules to learn from and 1,240 to predict.
defaults:
  - override /dataset: logs
  - override /model: gp
  - override /cv: holdout
seed: 42
cv:
  protocol: sklearn
  train_size: 0.039
