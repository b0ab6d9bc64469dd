"""Log-linear models: the maximum-entropy models of categorical records, given marginal tables."""
