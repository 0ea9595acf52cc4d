# @package _global_
# The published network on the published split: the last 172 rows of NumPy's permutation with seed 42.
defaults:
  - override /dataset: cervical
  - override /features: median_flags
  - override /model: keras_cervical
  - override /cv: holdout
seed: 42
cv:
  protocol: numpy
  test_size: 172
