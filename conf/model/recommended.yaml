# What a run with no model= gets. The model is chosen once the table is known; see docs/configuration.md.
# It is LightGBM if you tune, or change one of LightGBM's parameters.
defaults: [lightgbm]
