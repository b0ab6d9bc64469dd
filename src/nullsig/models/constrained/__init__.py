"""MaxEnt models under strata and fixed cells: plain and general, beside the tuned `maxent`."""
