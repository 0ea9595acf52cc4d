# @package _global_
# Predict the grade from the chemistry, with copied rows kept in one fold.
defaults:
  - override /dataset: wine_quality
  - override /model: forest_wine
  - override /cv: kfold
metric: r2
