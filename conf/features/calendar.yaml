# features=auto, and the calendar and holidays of dataset.time.
defaults: [auto, _self_]
derive:
  calendar:
    _target_: foldbook.features.series.calendar.Calendar
  holidays:
    _target_: foldbook.features.series.calendar.Holidays
    country: null  # such as US, JP or DE-BY
