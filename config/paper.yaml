# The experiments of De Bie, "Explicit probabilistic models for databases and networks".
seed: 1
samples: 100
comparison_samples: 100
alpha: 0.05
statistics: closed_itemsets
mirror: ../data/mirror  # files put here are used instead of downloads

# Sections 4.2 and 5.1
network_scaling:
  sizes: [10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000, 300000, 1000000]
  exponent: 2.5

# Section 4.1
datasets:
  mushroom:
    url: https://fimi.uantwerpen.be/data/mushroom.dat
    sha256: 6cf94bc482712c3936f0b40c921381ab2b776c3d9941880fecac4d83ca5cbeb5
    format: baskets
    min_count: 812
  # Retail's publishers ask that work on it cite Brijs et al., KDD 1999.
  retail:
    url: https://fimi.uantwerpen.be/data/retail.dat
    sha256: d967431ba522e32f0fbb243f2ee113ecd4cb374cb0234c1b0858dae1d499a055
    format: baskets
    min_count: 8
