# features=parkinsons, and the latest proteins and peptides that go most with the scores in each fold.
defaults: [parkinsons, _self_]
derive:
  proteins:
    _target_: foldbook.features.visit_measurements.Measurements
encoders:
  measurements:
    _target_: foldbook.features.visit_measurements.StrongestMeasurements
    keep: 10  # null for all
