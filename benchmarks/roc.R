# Times pROC for roc.py. Arguments: work, data file, replicates, repeats. Prints CPU seconds and a result.
suppressMessages(library(pROC))
arguments <- commandArgs(trailingOnly = TRUE)
columns <- matrix(readBin(arguments[2], "double", file.size(arguments[2]) / 8), ncol = 3)
response <- as.integer(columns[, 1])
first <- columns[, 2]
second <- columns[, 3]
replicates <- as.integer(arguments[3])
curve <- function(score, ...) roc(response, score, levels = c(0, 1), direction = "<", quiet = TRUE, ...)

work <- switch(arguments[1],
  auc = function() ci.auc(curve(first), method = "bootstrap", boot.n = replicates, progress = "none")[1],
  partial = function() ci.auc(curve(first, partial.auc = c(1, 0.8)), boot.n = replicates, progress = "none")[1],
  sensitivities = function() ci.se(curve(first), boot.n = replicates, progress = "none")[9, 1],
  venkatraman = function() {
    roc.test(curve(first), curve(second), method = "venkatraman", boot.n = replicates, progress = "none")$statistic
  },
  delong = function() ci.auc(curve(first), method = "delong")[1]
)
seconds <- Inf
for (attempt in seq_len(as.integer(arguments[4]))) {
  seconds <- min(seconds, sum(system.time(result <- work())[1:2]))
}
cat(seconds, format(result, digits = 10), as.character(packageVersion("pROC")))
