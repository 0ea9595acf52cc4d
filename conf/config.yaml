defaults:
  - _self_
  - dataset: breast_cancer
  - features: auto
  - model: lightgbm
  - cv: auto
  - baseline: dummy
  - tune: null
  - experiment: null

seed: 0
metric: null  # to optimise and rank by; null is auc (two classes), log_loss (more), rmse, or r2 (several targets)
jobs: null  # cores to use; null for all
output_dir: null  # null for a new folder under outputs/
name: null  # of the run; null for "<model> on <data set>"

# For regression.
postprocess:
  round: false
  clip: null  # [low, high]; either may be null
  constant: {}  # {target: value}

report:
  by: null  # a column, or a list of them, to score subgroups by

tracking:
  experiment: null  # in MLflow; null for the data set's name
