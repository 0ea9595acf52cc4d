# Unpenalised linear, logistic, ordinal, Poisson or Cox regression, with coefficients, tests, an equation and a nomogram.
_target_: foldbook.models.glm.factory.glm
splines: false  # a list of columns that get a restricted cubic spline; true for every numeric column with ten or more values
knots: null  # of each spline, 3 to 7; null for 4
reference: null  # {column: level}; the default is the most common level
