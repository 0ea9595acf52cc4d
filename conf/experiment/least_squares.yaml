# @package _global_
# Least squares on a teaching table.
defaults:
  - override /dataset: tutorial
  - override /model: ols
