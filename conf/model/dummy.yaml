# Predicts a constant, and ignores the features.
_target_: foldbook.models.dummy.dummy
space: {}
