# Kaggle's AMP-Parkinson's Disease Progression Prediction (2023). `foldbook data list` says how to get it.
defaults: [cohort, _self_]
name: parkinsons
# The competition gives no scores for the patients to predict, so there is no history and no last value.
auto_features: visits
auto_baseline: dummy
path: study:amp_pd/train_clinical_data.csv
target: [updrs_1, updrs_2, updrs_3, updrs_4]
group: patient_id
time: visit_month
horizons: [0, 6, 12, 24]
tables:
  proteins:
    path: study:amp_pd/train_proteins.csv
    names: UniProt
    values: NPX
  peptides:
    path: study:amp_pd/train_peptides.csv
    names: Peptide
    values: PeptideAbundance
    optional: true
submission:
  prediction_id: "{patient_id}_{visit_month}_{target}_plus_{horizon}_months"
  rating: "{prediction}"
  group_key: "{group_key}"
