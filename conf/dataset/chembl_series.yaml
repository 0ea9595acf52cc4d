# Activities of 1,017 sulfonamides in ChEMBL assay CHEMBL2321810; higher is more potent. Ships with RDKit.
_target_: foldbook.data.molecules.sets.load_chembl_series
name: chembl_series
target: activity
smiles: smiles
drop: [compound_id]
