# A simulated cohort in the layout of dataset=parkinsons. It needs no download, and no value in it is real.
defaults: [parkinsons, _self_]
_target_: foldbook.data.simulated_cohort.load_simulated_cohort
name: parkinsons_sim
simulation:
  patients: 250
  proteins: 30
  peptides: 90
  protein_effect: 0  # how strongly three proteins follow severity; 0 for not at all
  seed: 0
