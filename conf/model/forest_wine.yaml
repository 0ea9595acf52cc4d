# Extremely randomised trees, grown in full.
defaults: [forest, _self_]
extra_trees: true
n_estimators: 300
min_samples_leaf: 1
max_features: 0.4
