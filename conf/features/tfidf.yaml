# TF-IDF of words, pairs of words and runs of characters. features=auto adds relevance weights and negation.
defaults: [auto, _self_]
needs: text
encoders:
  text:
    weighting: tfidf
    pairs: true
    pieces: true
    negation: false
    most_terms: 50000
