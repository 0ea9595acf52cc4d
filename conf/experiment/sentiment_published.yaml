# @package _global_
# Word counts and logistic regression on the IMDb sentences.
defaults:
  - override /dataset: sentiment_imdb
  - override /features: word_counts
  - override /model: linear_plain
  - override /cv: stratified
