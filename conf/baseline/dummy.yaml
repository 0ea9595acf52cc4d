# A constant from the training rows: the class proportions, or the best value for the metric.
features:
  columns: []
model:
  _target_: foldbook.models.dummy.dummy
