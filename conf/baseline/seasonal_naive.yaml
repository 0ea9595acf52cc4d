# The series' value on the same weekday a year earlier. With less than a year of history, a week earlier.
defaults: [dummy, _self_]
naive: seasonal_naive
