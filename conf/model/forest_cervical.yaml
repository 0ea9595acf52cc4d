# scikit-learn's forest as it is: it splits on unanswered questions itself, which beat imputing them.
_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 300
criterion: entropy
min_samples_leaf: 3
