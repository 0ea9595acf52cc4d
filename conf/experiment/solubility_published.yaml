# @package _global_
# The published model on the published split: 50 molecules to learn from and 1,240 to predict.
defaults:
  - override /dataset: logs
  - override /features: ecfp
  - override /model: gp_published
  - override /cv: holdout
seed: 42
cv:
  protocol: sklearn
  train_size: 0.039
