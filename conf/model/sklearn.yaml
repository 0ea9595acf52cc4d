# Any scikit-learn estimator: model._target_=sklearn.neighbors.KNeighborsRegressor model.n_neighbors=9
_target_: null
space: {}
