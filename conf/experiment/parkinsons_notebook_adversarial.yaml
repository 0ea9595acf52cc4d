# @package _global_
# THE PUBLISHED NOTEBOOK'S PROTOCOL: can a model tell clinical from supplemental visits? Its folds are row-wise.
defaults:
  - override /dataset: table
  - override /model: lightgbm
  - override /cv: stratified
name: "notebook protocol: adversarial validation"
seed: 2023
dataset:
  name: parkinsons_sources
  path:
    clinical: study:amp_pd/train_clinical_data.csv
    supplemental: study:amp_pd/supplemental_clinical_data.csv
  target: source
  positive: supplemental
  group: patient_id
  drop: [visit_id]
cv:
  protocol: sklearn
by_model:
  lightgbm:
    max_depth: 3
