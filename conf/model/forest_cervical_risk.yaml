# Random splits and larger leaves, for a weak signal. Missing answers are not imputed.
_target_: sklearn.ensemble.ExtraTreesClassifier
n_estimators: 300
criterion: entropy
min_samples_leaf: 5
max_features: 0.4
