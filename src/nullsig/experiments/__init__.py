"""Experiments that need no dataset: calibration, and the paper's network fits."""
