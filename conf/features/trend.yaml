# features=calendar, with the target learned as its distance from one damped trend. It suits one long daily series.
defaults: [calendar, _self_]
target:
  _target_: foldbook.features.series.trend.DampedTrend
  half_life: null  # days until the slope has halved; null to fit it
