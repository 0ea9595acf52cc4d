# The solubility study's model: a unit Tanimoto kernel on the centred target, with nothing fitted.
defaults: [gp, _self_]
kernel: tanimoto
amplitude: 1.0
noise: 1.0e-5
mean: average
