# How often each test is wrong on data from its own null, and how often it finds a planted pattern.
seed: 1
calibration:
  trials: 500
  power_trials: 20
  samples: 119
