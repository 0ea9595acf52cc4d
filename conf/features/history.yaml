# features=visits, and each target's own past.
defaults: [visits, _self_]
derive:
  history:
    _target_: foldbook.features.visits.history.History
    trend: true
target:
  _target_: foldbook.features.visits.change.ChangeFromPast  # null to learn the target itself
