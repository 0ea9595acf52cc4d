# Searches `model.space`, starting from the model's own settings. See docs/tuning-and-clusters.md.
trials: null  # in all, the defaults included; null for 50, or for no limit if there is a timeout
timeout: null  # seconds of searching
nested: false  # true repeats the whole search inside each fold
prune: true  # drop a trial that trails the others on its first folds
parallel: null  # trials in progress at once; null for 5, or more on many cores
resume: true  # false forgets the trials of an earlier run of the same search
