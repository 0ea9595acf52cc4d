# For short forecasts: features=calendar, with the target's earlier values and rolling means.
defaults: [calendar, _self_]
encoders:
  lags:
    _target_: foldbook.features.series.lags.Lags
    horizon: 7  # days from the last known value to the furthest forecast; no lag is shorter
    seasons: [1, 7, 364]
    windows: [7, 28]
