# Hydration free energies of 642 molecules (Mobley and Guthrie 2014, via MoleculeNet).
_target_: foldbook.data.molecules.sets.load_structures
name: freesolv
path: study:freesolv/FreeSolv_SAMPL.csv
target: expt
smiles: smiles
