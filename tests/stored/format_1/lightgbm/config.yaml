format_version: 1
seed: 0
metric: auc
jobs: null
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
  _target_: foldbook.data.table.load_table
  path: null
  target: y
  task: null
  positive: null
  group: auto
  time: auto
  fold: null
  smiles: auto
  text: []
  categories: []
  drop: []
  keep: []
  copies: together
  read: {}
  name: simulated
  simulated: true
features:
  derive: {}
  encoders:
    text:
      _target_: foldbook.features.text.TextEncoder
    molecules:
      _target_: foldbook.features.molecules.MoleculeEncoder
  select: null
model:
  _target_: foldbook.models.lightgbm.lightgbm
  n_estimators: 5
  patience: 40
  learning_rate: null
  num_leaves: null
  min_child_samples: null
  colsample_bytree: null
  subsample: null
  reg_lambda: null
  extra_trees: null
  space:
    learning_rate:
      low: 0.02
      high: 0.2
      log: true
    num_leaves:
      low: 4
      high: 128
      log: true
    min_child_samples:
      low: 2
      high: 60
      log: true
    colsample_bytree:
      low: 0.3
      high: 1.0
    subsample:
      low: 0.6
      high: 1.0
    reg_lambda:
      low: 0.001
      high: 30.0
      log: true
    extra_trees:
      choices:
      - false
      - true
cv:
  kind: stratified_group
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
    _target_: foldbook.models.dummy.dummy
choices:
  dataset: table
  features: auto
  model: lightgbm
  cv: auto
  baseline: dummy
