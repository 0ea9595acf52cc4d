# Three cultivars of Italian wine (Forina and others), 178 rows. Ships with scikit-learn.
_target_: foldbook.data.bundled.load_bundled
name: wine
target: cultivar
