# A small neural network. Early stopping uses part of each fold's training rows.
_target_: foldbook.models.mlp.mlp
width: 128
depth: 2
penalty: 1.0e-3
learning_rate: 2.0e-3
epochs: 200
patience: 12
space:
  width: {low: 16, high: 256, log: true}
  depth: {low: 1, high: 3}
  penalty: {low: 1.0e-5, high: 1.0, log: true}
  learning_rate: {low: 3.0e-4, high: 1.0e-2, log: true}
