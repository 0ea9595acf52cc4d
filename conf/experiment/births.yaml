# @package _global_
# Forecast each of 2010 to 2014 from the 31 December before it.
defaults:
  - override /dataset: births
  - override /features: trend
  - override /model: lightgbm_births
  - override /cv: forward
  - override /baseline: seasonal_naive
metric: smape
cv:
  period: year
features:
  derive:
    holidays:
      country: US
  target:
    half_life: 182
