# Molecules with one Murcko scaffold lie in one fold.
kind: scaffold
folds: 5
repeats: 1
