# The keys of Hydra's Optuna sweeper, as another way to write tune=optuna.
defaults:
  - sampler: tpe
  - _self_
n_trials: null  # tune.trials
n_jobs: null  # tune.parallel
storage: null  # tune.storage
study_name: null  # tune.study
direction: null  # set by the metric; the opposite direction is refused
params: null  # the search, written as on the command line
