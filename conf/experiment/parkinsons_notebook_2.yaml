# @package _global_
# THE PUBLISHED NOTEBOOK'S PROTOCOL, step 2: step 1, with UPDRS 4 predicted as 0.
defaults:
  - parkinsons_notebook_1
  - _self_
name: "notebook protocol, step 2: UPDRS 4 as 0"
postprocess:
  constant: {updrs_4: 0}
