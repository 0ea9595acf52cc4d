# Docking scores of 10,449 molecules; lower is better (Graff, Shakhnovich and Coley 2021).
_target_: foldbook.data.molecules.sets.load_structures
name: enamine10k
path: study:molpal/Enamine10k_scores.csv.gz
target: score
smiles: smiles
