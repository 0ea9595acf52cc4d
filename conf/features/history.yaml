# features=visits, and each target at the earlier visits.
defaults: [visits, _self_]
derive:
  history:
    _target_: foldbook.features.visits.history.History
target:
  _target_: foldbook.features.visits.history.ChangeFromLast  # for classes, set features.target=null
