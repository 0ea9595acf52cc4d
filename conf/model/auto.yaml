# Tries a portfolio of models within a time budget, and blends them. See docs/tuning-and-clusters.md.
_target_: foldbook.learners.blend.Blend
budget: 60  # seconds for the whole run, at most
# Members start in this order; null leaves one out. Beside the model's own parameters, a member has:
#   model: its factory, or a scikit-learn class
#   cost: boosting, forest or epochs, which fit fewer of those if time is short; linear or quadratic in the rows
#   share: of the time that is left, the most it may plan to take
#   essential: if all rows would take too long, it learns from some of them
#   averaged: the final blend takes the mean of its folds' models, not a fit of all rows
#   vary: lists of values. While time is left, the member is tried again with a random value from each list.
portfolio:
  linear:
    {model: foldbook.models.linear.linear, cost: linear, share: 0.12, essential: true, quick: true}
  lightgbm:
    {model: foldbook.models.lightgbm.lightgbm, cost: boosting, share: 0.6, essential: true, averaged: true,
     learning_rate: 0.05, extra_trees: false, stopping_splits: 1,
     vary: {num_leaves: [3, 6, 16, 48], min_child_samples: [2, 5, 20], colsample_bytree: [0.2, 0.4, 0.7]}}
  boosted_gp:
    {model: foldbook.models.boosted_gp.boosted_gp, cost: linear, share: 0.9, process_rows: 4000,
     vary: {warp: [logs, ranks, ranks, none], search_rows: [600, 1500, 3000], num_leaves: [4, 8, 24],
            extra_trees: [false, true]}}
  catboost:
    {model: foldbook.models.catboost.catboost, cost: boosting, share: 0.6, averaged: true, learning_rate: 0.06,
     vary: {depth: [3, 4, 6], learning_rate: [0.08, 0.12], l2_leaf_reg: [1, 5], random_strength: [1, 5]}}
  extra_trees:
    {model: foldbook.models.forest.forest, cost: forest, share: 0.3, extra_trees: true}
  mlp:
    {model: foldbook.models.mlp.mlp, cost: epochs, share: 0.3, averaged: true,
     width: 64, learning_rate: 0.005, penalty: 0.01, patience: 8}
  lightgbm_random:
    {model: foldbook.models.lightgbm.lightgbm, cost: boosting, share: 0.7, averaged: true, stopping_splits: 1,
     learning_rate: 0.07, extra_trees: true, num_leaves: 24, min_child_samples: 3,
     vary: {num_leaves: [6, 24, 64], min_child_samples: [1, 3, 10], colsample_bytree: [0.4, 0.7, 1.0]}}
space: {}
