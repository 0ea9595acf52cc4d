# The month predicted, the visit schedule, and the scores of earlier visits.
derive:
  timing:
    _target_: foldbook.features.visits.schedule.Timing
  schedule:
    _target_: foldbook.features.visits.schedule.Schedule
    counts: false
    period: 12
  history:
    _target_: foldbook.features.visits.history.History
    log: true
columns: [horizon]
