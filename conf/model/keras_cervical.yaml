# The network as it was published for the cervical cancer data.
defaults: [keras, _self_]
epochs: 20
patience: null
scaling: minmax
