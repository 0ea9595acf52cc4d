# A constant: the training rows' class shares, or the value that suits the metric.
features:
  columns: []
model:
  _target_: foldbook.models.dummy.dummy
