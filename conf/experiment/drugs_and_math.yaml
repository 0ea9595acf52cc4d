# @package _global_
# Least squares on seven rows.
defaults:
  - override /dataset: drugs_and_math
  - override /model: ols
  - override /cv: leave_one_out
