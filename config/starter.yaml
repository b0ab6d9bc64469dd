# Run this file with: nullsig run config.yaml
# `nullsig test --help` explains every key that a dataset can have.

seed: 1         # the same seed gives the same numbers on any number of cores
samples: 999    # randomised datasets for each null model
alpha: 0.05     # the accepted chance of any false finding in a dataset
# Any other key of a dataset can stand here too, as the default for all of them.
# mirror: data  # a file here with a url's name is used instead of downloading

datasets:
  # This one needs no file. Replace it with your own.
  southern_women:
    example: southern_women
    min_count: 2

  # my_baskets:
  #   path: baskets.csv       # from this file's folder; `nullsig inspect` shows how it is read
  #   format: baskets         # a line of items for each row; `matrix` is a table of 0 and 1
  #   min_count: 10           # or min_support: 0.01; with neither, nullsig chooses and reports it
  #   nulls: [swap, maxent]   # the first exact one, swap, gives the verdict
  #   save_samples: 3         # also write the first randomised datasets

  # my_sites:
  #   path: sites/*.csv       # a dataset for each file

  # my_network:
  #   path: links.txt
  #   network: directed       # or undirected
  #   statistics: [triads]    # or your own, as my_file.py:function

  # my_survey:
  #   path: survey.csv
  #   format: categorical
  #   models: ["A*B + B*C"]   # log-linear models to test
  #   nulls: ["A*B + B*C"]    # which combinations are surprising once these are granted?

  # mushroom:
  #   url: https://fimi.uantwerpen.be/data/mushroom.dat
  #   sha256: 6cf94bc482712c3936f0b40c921381ab2b776c3d9941880fecac4d83ca5cbeb5
  #   min_count: 812
