# Aqueous solubility of 1,290 molecules, from Kaneko's DCEKit.
_target_: foldbook.data.molecules.sets.load_structures
name: logs
path: study:logs/molecules_with_logS.csv
target: logS
smiles: SMILES
