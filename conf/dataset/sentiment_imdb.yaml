# The 1,000 IMDb sentences of dataset=sentiment.
defaults: [table, _self_]
name: sentiment_imdb
path: study:sentiment/imdb_labelled.txt
target: column_2
text: [column_1]
