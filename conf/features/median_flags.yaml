# features=auto, but gaps get the median and no flag, and each column of 0 and 1 is one-hot.
defaults: [auto, _self_]
encoders:
  numbers:
    _target_: foldbook.features.median_flags.MedianFlags
