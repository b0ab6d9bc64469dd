"""From data to a `Result`: the steps of an analysis, and the threads that drive them."""
