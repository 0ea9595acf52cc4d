# Daily US births, 1994 to 2014 (FiveThirtyEight, from the CDC's NCHS and the SSA).
defaults: [series, _self_]
name: births
path:
  CDC: study:births/US_births_1994-2003_CDC_NCHS.csv
  SSA: study:births/US_births_2000-2014_SSA.csv
target: births
time: [year, month, date_of_month]
overlap: last  # CDC before 2000, SSA from then on
