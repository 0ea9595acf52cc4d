# How often each word occurs. Chinese and Japanese count characters and pairs of them.
defaults: [auto, _self_]
needs: text
encoders:
  text:
    weighting: counts
    pairs: false
    pieces: false
    negation: false
