# Morgan counts, atom-pair counts and descriptors: what features=auto does with a SMILES column.
defaults: [auto, _self_]
needs: smiles
encoders:
  molecules:
    morgan: counts  # bits, or null for none
    radius: 2
    pairs: true
    descriptors: true
    size: null  # columns to fold each fingerprint into; null to fold only where the model needs it
