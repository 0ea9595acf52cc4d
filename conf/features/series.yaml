# For forecasts: features=calendar, learned as the distance from a damped trend.
defaults: [calendar, _self_]
target:
  _target_: foldbook.features.series.trend.DampedTrend
  half_life: null  # days until the slope has halved; null to fit it
