# Sentence embeddings for about 50 languages, beside the word features. Needs the `embeddings` extra.
defaults: [embeddings, _self_]
encoders:
  embeddings:
    model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
