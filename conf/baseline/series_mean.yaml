# For forward folds: the series' mean in the training rows.
defaults: [dummy, _self_]
naive: series_mean
