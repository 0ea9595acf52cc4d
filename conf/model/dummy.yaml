# Ignores the features.
_target_: foldbook.models.dummy.dummy
space: {}
