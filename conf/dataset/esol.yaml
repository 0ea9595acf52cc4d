# Aqueous solubility of 1,128 molecules (Delaney 2004, via MoleculeNet).
_target_: foldbook.data.molecules.sets.load_structures
name: esol
path: study:esol/ESOL_delaney-processed.csv
target: measured log solubility in mols per litre
smiles: smiles
