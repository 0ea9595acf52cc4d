# The table's columns as they are, with nothing derived: for a cohort, not even the blocks of features=visits.
defaults: [auto, _self_]
