# A drug's concentration and the score in a maths test (from A. Shestakov's course), 7 rows.
defaults: [table, _self_]
name: drugs_and_math
path: study:drugs_and_math/drugs-and-math.csv
target: Score
