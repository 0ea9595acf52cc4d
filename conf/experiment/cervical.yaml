# @package _global_
# Predict the biopsy from risk factors and screening results.
defaults:
  - override /dataset: cervical
  - override /model: forest_cervical
  - override /cv: stratified
cv:
  repeats: 10
