# Searches the hyperparameters in `model.space`, starting from the model's defaults. See docs/tuning-and-clusters.md.
trials: null  # the total number, including the defaults; null for 50, or for no limit if there is a timeout
timeout: null  # in seconds; the run's config.yaml then stores the number of trials instead
nested: false  # true repeats the full search within each fold; false runs a short search there
prune: true  # stop a trial early if its first folds are worse than those of other trials
parallel: 5  # the number of trials that run at the same time
resume: true  # continue an earlier run of the same search; false starts again
storage: null  # a database such as sqlite:///study.db, or a journal file; null for one under outputs/.studies/
study: null  # the study's name in the storage; null for a hash of the data and settings
direction: null  # set by the metric; minimize or maximize is only checked against it
