# For repeated visits: the origin's own columns, the schedule so far and the latest measurements. No targets.
defaults: [auto, _self_]
derive:
  timing:
    _target_: foldbook.features.visits.schedule.Timing
  schedule:
    _target_: foldbook.features.visits.schedule.Schedule
  measurements:
    _target_: foldbook.features.visits.measurements.Measurements
    panel: null  # {table: [name, ...]}; null for all
encoders:
  measurements:
    _target_: foldbook.features.visits.selection.StrongestMeasurements
    keep: 20  # chosen inside each fold; null for all
