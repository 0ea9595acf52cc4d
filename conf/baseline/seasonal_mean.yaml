# For forward folds: the series' training mean for the same month, weekday or hour.
defaults: [dummy, _self_]
naive: seasonal_mean
