# features=parkinsons_schedule, and the latest recorded medication state, which the competition did not show.
defaults: [parkinsons_schedule, _self_]
derive:
  medication:
    _target_: foldbook.features.visits.history.LastKnown
    columns: [upd23b_clinical_state_on_medication]
