# @package _global_
# THE PUBLISHED NOTEBOOK'S PROTOCOL, step 5: step 2, with the same visit's proteins (missing as 0) and folds by patient.
defaults:
  - parkinsons_notebook_2
  - _self_
name: "notebook protocol, step 5: proteins"
features:
  derive:
    proteins:
      _target_: foldbook.features.visits.measurements.Measurements
      panel: {proteins: null}
      log: false
      carry: false
      fill: 0
cv:
  kind: group
  protocol: null
by_model:
  catboost:
    # Coarser splits over a share of the proteins keep this step to about a minute.
    border_count: 32
    rsm: 0.2
