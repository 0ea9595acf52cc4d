# Diabetes progression after a year (Efron, Hastie, Johnstone and Tibshirani), 442 rows. Ships with scikit-learn.
_target_: foldbook.data.bundled.load_bundled
name: diabetes
target: progression
