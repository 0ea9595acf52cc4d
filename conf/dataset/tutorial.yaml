# A teaching table from A. Shestakov's course, 2,209 rows.
defaults: [table, _self_]
name: tutorial
path: study:tutorial/tutorial_dataset_2.csv
target: y
drop: [x0]  # all ones: the intercept
