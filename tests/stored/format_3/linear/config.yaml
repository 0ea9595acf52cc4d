format_version: 3
seed: 0
metric: rmse
jobs: 1
scheduler: null
output_dir: null
name: null
tuned_on: null
postprocess:
  minimise: true
  curves: null
  linear_start: false
  round: false
  clip: null
  constant: {}
report:
  by: null
  threshold: 0.5
tracking:
  experiment: null
dataset:
  _target_: foldbook:load_table
  path: linear.csv
  target: y
  task: null
  positive: null
  order: null
  event: auto
  censored: null
  start: null
  horizons: null
  group: auto
  time: auto
  fold: null
  weight: null
  site: null
  smiles: auto
  text: []
  categories: []
  drop: []
  keep: []
  copies: together
  read: {}
features:
  derive: {}
  encoders:
    text:
      _target_: foldbook:TextEncoder
    molecules:
      _target_: foldbook:MoleculeEncoder
  select: null
model:
  _target_: foldbook:linear
  penalty: null
  space:
    penalty:
      low: 0.001
      high: 10000.0
      log: true
cv:
  kind: kfold
  folds: 5
  repeats: 1
  test_size: null
  train_size: null
  period: null
  protocol: null
  deal_train_only: false
baseline:
  features:
    columns: []
  model:
    _target_: foldbook:dummy
  naive: auto
choices:
  dataset: table
  features: auto
  model: linear
  cv: auto
  baseline: auto
