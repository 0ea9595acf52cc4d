# @package _global_
# THE PUBLISHED NOTEBOOK'S PROTOCOL, step 3: step 2, with a different fifth of the supplemental rows in each fold.
defaults:
  - parkinsons_notebook_2
  - _self_
name: "notebook protocol, step 3: supplemental rows"
dataset:
  train_only: study:amp_pd/supplemental_clinical_data.csv
cv:
  deal_train_only: true
