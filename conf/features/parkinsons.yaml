# features=parkinsons_schedule, and one score from the latest proteins, chosen inside each fold.
defaults: [parkinsons_schedule, _self_]
derive:
  proteins:
    _target_: foldbook.features.visits.measurements.Measurements
    panel: {proteins: null}  # null for the peptides too
encoders:
  measurements:
    _target_: foldbook.features.visits.selection.Signature
    keep: 25
