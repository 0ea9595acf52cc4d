# Like features=auto, but with no missing indicators, and with binary columns one-hot encoded.
defaults: [auto, _self_]
encoders:
  numbers:
    _target_: foldbook.features.median_flags.MedianFlags
