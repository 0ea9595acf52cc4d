# The same weekday a year earlier; with less than a year to go on, the latest such weekday.
features:
  columns: []
  encoders:
    lags:
      _target_: foldbook.features.series.lags.Lags
      seasons: [364, 7]  # days; the first that is known is taken
      windows: []
model:
  _target_: foldbook.models.naive.first_lag
  joint: true
postprocess:
  minimise: false  # the earlier value as it is
