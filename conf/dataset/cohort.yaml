# Your own repeated visits, with further tables and forecasts ahead. See docs/repeated-visits.md.
_target_: foldbook.data.cohort.loading.load_cohort
auto_features: cohort
path: null  # one row for each visit
target: null  # one column, or a list of quantities or of yes/no outcomes
group: auto  # the column that names each subject
time: null  # the column that dates each visit: a number, or a date (then horizons are days)
horizons: [0]  # how far ahead to predict; 0 is the visit itself
tolerance: auto  # how far the visit predicted may lie from its horizon: a number, or one for each horizon
tables: {}  # {name: {path: FILE}}; add `names` and `values` for a long table, and `key`, `optional`, `read`
train_only: null  # a file of further visits that are learned from and never scored
submission: null  # {column: template} for `foldbook predict --submission`
missing_targets: null  # a value for missing scores, only to repeat a published protocol
task: null
positive: null
event: auto  # to predict this event from each visit; the target is then the time when follow-up ended
censored: null
order: null
fold: null
weight: null
site: null
text: []
categories: []
drop: []
keep: []
read: {}
