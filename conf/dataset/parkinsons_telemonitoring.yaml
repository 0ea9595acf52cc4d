# Tsanas and Little 2009 (UCI 189): voice recordings of 42 patients over six months, about six a week.
defaults: [cohort, _self_]
name: parkinsons_telemonitoring
# The voice is to stand in for the examination, so no earlier score is known.
auto_features: visits
auto_baseline: dummy
path: study:parkinsons_telemonitoring/parkinsons_updrs.data
target: total_UPDRS
group: subject#
time: test_time  # days
drop: [motor_UPDRS]  # a part of the target
