# Red and white vinho verde, graded by tasters (Cortez and others, 2009), 6,497 rows.
defaults: [table, _self_]
name: wine_quality
path:
  red: study:wine_quality/winequality-red.csv
  white: study:wine_quality/winequality-white.csv
source_column: colour
target: quality
task: regression
