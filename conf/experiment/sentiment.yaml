# @package _global_
# Positive or negative, on the three sites pooled.
defaults:
  - override /dataset: sentiment
  - override /model: linear
  - override /cv: stratified
