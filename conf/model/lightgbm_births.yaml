# Small leaves, because a holiday falls on a given weekday only a few times in twenty years.
defaults: [lightgbm, _self_]
n_estimators: 500
patience: null
learning_rate: 0.06
num_leaves: 31
min_child_samples: 3
colsample_bytree: 0.4
subsample: 0.8
reg_lambda: 1.0
extra_trees: false
min_data_per_group: 5
cat_smooth: 1
cat_l2: 1
