"""MaxEnt models in which each line has two totals to meet, and so two multipliers."""
