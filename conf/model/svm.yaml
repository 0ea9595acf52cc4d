# A support vector machine, with calibrated probabilities.
_target_: foldbook.models.svm.svm
kernel: rbf  # linear, poly, sigmoid; tanimoto or minmax for fingerprints
C: 1.0
gamma: scale
epsilon: 0.1  # in standard deviations of the target
space:
  C: {low: 1.0e-2, high: 1.0e+2, log: true}
  gamma: {low: 1.0e-4, high: 1.0, log: true, when: {kernel: [rbf, poly, sigmoid]}}
