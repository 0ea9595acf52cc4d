# The best simple prediction on the same folds. It tries a constant, and past values for a cohort or a time series.
defaults: [dummy, _self_]
naive: auto
