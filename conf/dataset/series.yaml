# Values by date, to be forecast: one file, or several that overlap.
_target_: foldbook.data.series.loading.load_series
auto_features: series
path: null  # or {name: path, ...}, merged to one row for each date
target: null  # one column, or a list
time: null  # a column of dates or Unix times, [date, hour] or [year, month, day]; null finds it
series: auto  # the columns that tell several series apart, such as [shop, product]; auto finds them if they are plain
unit: null  # of Unix time: s, ms, us or ns; null tells it from the numbers' size
timezone: null  # such as Asia/Tokyo, to turn times in UTC into local ones
keep: []  # other columns that are known ahead, such as a planned price; the rest are not features
overlap: last  # where files share a date: first, last or mean
resample: null  # hour, day, week, month, quarter or year
aggregate: mean  # or sum, when resampling
read: {}  # as for dataset=table
