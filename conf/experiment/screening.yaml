# @package _global_
# Docking scores, learned from 5% of the pool. For whole campaigns: foldbook replay experiment=screening --minimize
defaults:
  - override /dataset: enamine10k
  - override /model: gp
  - override /cv: holdout
cv:
  train_size: 0.05
