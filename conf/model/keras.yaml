# A dense network in Keras 3 on JAX. Needs the `keras` extra.
_target_: foldbook.models.keras.keras
layers: [500, 200]
activation: relu  # elu, gelu, tanh or sigmoid
dropout: 0.5  # after each layer
initializer: uniform  # glorot or he
optimizer: adam  # adamw, rmsprop or sgd
learning_rate: 1.0e-3
epochs: 200  # at most
batch_size: 200
validation: true  # hold out a fifth of the training rows, for the learning curve and for stopping
patience: 15  # epochs without a better validation loss; null to run them all
scaling: standard  # or minmax; fitted on the training rows
space:
  dropout: {low: 0.0, high: 0.6}
  learning_rate: {low: 2.0e-4, high: 1.0e-2, log: true}
  batch_size: {choices: [32, 64, 200]}
  activation: {choices: [relu, gelu, tanh]}
