# @package _global_
# THE PUBLISHED NOTEBOOK'S PROTOCOL, step 4: step 2, with the medication state.
defaults:
  - parkinsons_notebook_2
  - _self_
name: "notebook protocol, step 4: medication"
features:
  columns: [visit_month, horizon, upd23b_clinical_state_on_medication]
