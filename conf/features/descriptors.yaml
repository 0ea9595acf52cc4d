# RDKit's descriptors, without fingerprints.
defaults: [molecule, _self_]
encoders:
  molecules: {morgan: null, pairs: false, descriptors: true, stereo: false}
