# Molecules with the same Murcko scaffold are in one fold.
kind: scaffold
folds: 5
repeats: 1
