# The Pubmed dataset of De Bie, "Explicit probabilistic models for databases and networks",
# Section 4.1. It asks NCBI for the abstracts: see docs/text.md.
seed: 1
samples: 100
alpha: 0.05
out: results-pubmed

datasets:
  pubmed:
    pubmed:
      query: data mining
      # The paper gives no date, and PubMed's index has changed: expect other than its 1,683 rows.
      until: 2008-12-31
      # email: NCBI asks for your address
    min_count: 10
