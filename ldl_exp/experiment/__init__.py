"""From a typed config to results, by asking the estimator. It reads the input files, and writes and logs nothing."""
