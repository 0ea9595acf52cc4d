# scikit-learn's default forest. It handles missing answers itself, which scored better than imputing them.
_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 300
criterion: entropy
min_samples_leaf: 3
