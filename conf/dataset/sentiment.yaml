# Sentences from reviews on three sites (Kotzias and others, 2015), 1,000 from each.
defaults: [table, _self_]
name: sentiment
path:
  amazon: study:sentiment/amazon_cells_labelled.txt
  imdb: study:sentiment/imdb_labelled.txt
  yelp: study:sentiment/yelp_labelled.txt
source_column: site
target: column_2
text: [column_1]
drop: [site]
