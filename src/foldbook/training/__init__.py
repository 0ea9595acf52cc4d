"""Fitting, predicting and the out-of-fold table."""
