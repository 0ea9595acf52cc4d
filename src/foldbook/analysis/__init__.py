"""Questions asked of a data set or of an out-of-fold table."""
