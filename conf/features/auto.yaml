# Preprocesses numbers, categories, dates, text and molecules as the model needs.
derive: {}
encoders:
  text:
    _target_: foldbook.features.text.encoder.TextEncoder
  molecules:
    _target_: foldbook.features.molecules.encoder.MoleculeEncoder
# features.impute=true imputes missing numbers from the other columns, within each fold.
# features.target=log fits the model to the logarithm of a skewed target.
select: null  # keep this many features, chosen inside each fold
