# The month predicted, and which visits and samples the patient has had so far. No scores, no medication.
derive:
  timing:
    _target_: foldbook.features.visits.schedule.Timing
  schedule:
    _target_: foldbook.features.visits.schedule.Schedule
    counts: false
    at: [3, 6]
    period: 12
  sampling:
    _target_: foldbook.features.visits.schedule.Schedule
    table: proteins
    counts: false
    at: [0, 6]
columns: []
