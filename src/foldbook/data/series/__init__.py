"""Values by date: dating, merging and resampling them."""
