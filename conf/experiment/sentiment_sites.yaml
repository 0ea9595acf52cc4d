# @package _global_
# Train on two sites and score the third.
defaults:
  - override /dataset: sentiment
  - override /model: linear
  - override /cv: given
dataset:
  fold: site
report:
  by: site
