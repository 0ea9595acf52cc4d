# A small fixed blend. It has no time limit, so it gives the same result on any machine.
# A run with no model= uses it for a small plain table. See docs/tuning-and-clusters.md.
_target_: foldbook.learners.blend.Blend
portfolio:
  boosted_gp:
    {model: foldbook.models.boosted_gp.boosted_gp}
  lightgbm:
    {model: foldbook.models.lightgbm.lightgbm, stopping_splits: 1, patience: 25,
     learning_rate: 0.08, extra_trees: false, num_leaves: 16, min_child_samples: 5, colsample_bytree: 0.5}
  linear:
    {model: foldbook.models.linear.linear, quick: true}
space: {}
