# Risk factors and screening results for cervical cancer (Fernandes, Cardoso and Fernandes, 2017), 858 rows.
defaults: [table, _self_]
name: cervical
path: study:cervical/risk_factors_cervical_cancer.csv
target: Biopsy
