# For forecasts: exponential smoothing of each series' level and seasons. The model learns what holidays and other columns add.
defaults: [calendar, _self_]
target:
  _target_: foldbook.features.series.forecast.Forecast
  half_life: null  # days until the long-run drift has halved; null ties it to the length of the past
