# Sentence embeddings of English texts, beside the word features. Needs the `embeddings` extra. See docs/text.md.
defaults: [auto, _self_]
needs: text
encoders:
  embeddings:
    _target_: foldbook.features.text.embeddings.EmbeddingEncoder
    model: intfloat/e5-small-v2  # a name on the Hugging Face hub, or a folder
    revision: null  # a commit, tag or branch; null for the copy on this machine, or else the newest
    prefix: null  # put before each text; null for the model's usual one
