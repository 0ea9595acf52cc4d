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
metric: null  # used to tune and to rank runs; null takes the usual one for the task, such as auc or rmse
jobs: null  # number of cores to use; null uses all
scheduler: null  # address of a Dask scheduler, such as tcp://127.0.0.1:8786, to train on its workers
output_dir: null  # folder for the results; null makes a new one under outputs/
name: null  # name of the run; null gives "<model> on <data set>"
tuned_on: null  # set by foldbook in winner.yaml: the hash of the table that the settings were tuned on

# For regression.
postprocess:
  minimise: true  # with metric=smape, smape_plus1 or mae, predict the value with the lowest expected loss
  curves: null  # number of loss-curve components used to find that value; see docs/repeated-visits.md
  linear_start: false  # fit those curves with a linear model first, and let the model learn the residuals
  round: false  # round the predictions to whole numbers
  clip: null  # limits for the predictions, as [low, high]; either may be null
  constant: {}  # always predict this value for a target, as {target: value}

report:
  by: null  # a column, or a list of columns, whose subgroups get their own scores
  threshold: 0.5  # for two classes: the confusion matrix calls a row positive above this risk

tracking:
  experiment: null  # in MLflow; null for the data set's name
