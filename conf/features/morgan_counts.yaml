# How often each atom environment of radius up to 2 occurs.
defaults: [molecule, _self_]
encoders:
  molecules: {pairs: false, descriptors: false, stereo: false}
