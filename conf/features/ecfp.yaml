# ECFP4: Morgan bits of radius 2, folded into 2048.
defaults: [molecule, _self_]
encoders:
  molecules: {morgan: bits, size: 2048, pairs: false, descriptors: false, stereo: false}
