# Ridge or logistic regression with scikit-learn's default penalty.
defaults: [linear, _self_]
penalty: 1.0
