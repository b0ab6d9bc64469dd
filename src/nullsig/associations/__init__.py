"""How two categorical variables depend on each other, given others."""

# The values of `finding` in associations.tsv. The report needs them, and none of the kernels.
DIRECT, REVERSED, REMOVED = "direct", "reversed", "removed"
UNEVEN, UNCLEAR, UNESTIMABLE = "uneven", "unclear", "not estimable"
