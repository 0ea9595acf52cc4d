# Ordinary least squares, with a table of coefficients, standard errors and intervals.
_target_: foldbook.models.ols.ols
intercept: true
