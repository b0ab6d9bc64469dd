# The offline demo: four real datasets, baskets with a planted pattern, and baskets with none.
seed: 1
samples: 999
alpha: 0.05

datasets:
  southern_women:
    example: southern_women
    min_count: 2
  karate_club:
    example: karate_club
    statistics: [triangles, clustering, assortativity]
  car_engines:
    example: car_engines
    statistics: [chi2]
  car_types:
    example: car_types
    min_count: 10
    models: ["cylinders*weight*economy + origin*cylinders + period*economy"]
    select: bic
  planted_baskets:
    example: planted_baskets
    min_count: 10
  random_baskets:
    example: random_baskets
    min_count: 10
