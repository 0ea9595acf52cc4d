defaults:
  - _self_
  - dataset: breast_cancer
  - features: auto
  - model: recommended
  - cv: auto
  - baseline: auto
  - tune: null
  - experiment: null

seed: 0
metric: null  # to optimise and rank by; null is auc (two classes), log_loss (more), rmse, or r2 (several targets)
jobs: null  # cores to use; null for all
scheduler: null  # a Dask scheduler's address, such as tcp://127.0.0.1:8786, to fit on its workers
output_dir: null  # null for a new folder under outputs/
name: null  # of the run; null for "<model> on <data set>"
tuned_on: null  # in a search's winner.yaml, the hash of the table that chose these settings

# For regression.
postprocess:
  minimise: true  # under smape, smape_plus1 or mae, predict the value with the least expected loss
  curves: null  # find it from this many components of the loss curve; see docs/repeated-visits.md
  linear_start: false  # let the model learn only what a linear start leaves of those curves
  round: false
  clip: null  # [low, high]; either may be null
  constant: {}  # {target: value}

report:
  by: null  # a column, or a list of them, to score subgroups by
  threshold: 0.5  # two classes: the risk above which the confusion matrix calls a row positive

tracking:
  experiment: null  # in MLflow; null for the data set's name
