# Tries a portfolio of models within a time budget, and blends them. See docs/tuning-and-clusters.md.
_target_: foldbook.tuning.portfolio.auto
budget: 60  # seconds for the whole run, at most
# Members start in this order; null leaves one out. Beside the model's own parameters, a member has:
#   model: its factory, or a scikit-learn class
#   cost: boosting or forest, which fit fewer rounds or trees if time is short; linear or quadratic in the rows
#   share: of the time that is left, the most it may plan to take
#   essential: if all rows would take too long, it learns from some of them
portfolio:
  linear: {model: foldbook.models.linear.linear, cost: linear, share: 0.15, essential: true}
  lightgbm: {model: foldbook.models.lightgbm.lightgbm, cost: boosting, share: 0.8, essential: true, learning_rate: 0.03}
  extra_trees: {model: foldbook.models.forest.forest, cost: forest, share: 0.35, extra_trees: true}
  catboost: {model: foldbook.models.catboost.catboost, cost: boosting, share: 0.8, learning_rate: 0.05}
  svm: {model: foldbook.models.svm.svm, cost: quadratic, share: 0.5}
  mlp: {model: foldbook.models.mlp.mlp, cost: linear, share: 0.8, width: 64}
  forest: {model: foldbook.models.forest.forest, cost: forest, share: 0.8}
  lightgbm_small: {model: foldbook.models.lightgbm.lightgbm, cost: boosting, share: 0.8, learning_rate: 0.05, num_leaves: 6, extra_trees: false}
space: {}
