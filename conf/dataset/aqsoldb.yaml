# Aqueous solubility of 9,982 compounds, salts among them (Sorkun et al. 2019).
_target_: foldbook.data.molecules.sets.load_structures
name: aqsoldb
path: study:aqsoldb/data_curated.csv
target: Solubility
smiles: SMILES
