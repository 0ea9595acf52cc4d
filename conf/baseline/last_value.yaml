# The last known value of the same subject or, with forward folds, of the same series.
defaults: [dummy, _self_]
naive: last_value
