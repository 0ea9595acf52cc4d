# @package _global_
# Total UPDRS of new patients now and 30 and 90 days ahead, from their voice. See experiments/parkinsons/.
defaults:
  - override /dataset: parkinsons_telemonitoring
  - override /model: linear
dataset:
  horizons: [0, 30, 90]
  tolerance: 4
metric: mae
