# A random forest. It accepts any scikit-learn parameter. null means a default for the size of the data.
_target_: foldbook.models.forest.forest
extra_trees: false
n_estimators: null
min_samples_leaf: null
max_features: null
space:
  extra_trees: {choices: [false, true]}
  min_samples_leaf: {low: 1, high: 30, log: true}
  max_features: {low: 0.05, high: 1.0}
