# Morgan counts, atom-pair counts and descriptors: what features=auto does with a SMILES column.
defaults: [auto, _self_]
needs: smiles
encoders:
  molecules:
    morgan: counts  # bits, or null for none
    radius: 2
    pairs: true
    descriptors: quick  # true adds the slower ones; false for none
    stereo: auto  # true or false; auto adds it if the training rows hold stereoisomers
    size: null  # columns to fold each fingerprint into; null to fold only where the model needs it
