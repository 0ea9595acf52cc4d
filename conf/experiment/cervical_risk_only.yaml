# @package _global_
# Predict the biopsy before any screening.
defaults:
  - override /dataset: cervical
  - override /model: forest_cervical_risk
  - override /cv: stratified
dataset:
  name: cervical_risk_only
  drop: [Hinselmann, Schiller, Citology]
cv:
  repeats: 10
