# Cross-validate C5.0. accuracy_learners.py describes the input and the output.
#
# Usage: Rscript c50_folds.R DATA.csv < FOLDS

data <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
y <- factor(data$y)
# C5.0 fails on a column with no values, and on a factor with a single level.
X <- data[names(data) != "y" & colSums(!is.na(data)) > 0]
for (name in names(X)[sapply(X, nlevels) == 1]) {
  levels(X[[name]])[2] <- "unused"
}

folds <- strsplit(readLines("stdin"), " ")
for (fold in seq_along(folds)) {
  test <- as.integer(folds[[fold]]) + 1
  model <- C50::C5.0(X[-test, , drop = FALSE], y[-test])
  predicted <- predict(model, X[test, , drop = FALSE])
  probabilities <- predict(model, X[test, , drop = FALSE], type = "prob")
  write.table(
    data.frame(fold, model$size, predicted, probabilities),
    sep = ",", quote = FALSE, row.names = FALSE, col.names = FALSE
  )
}
