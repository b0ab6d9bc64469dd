"""The abstracts that a PubMed query finds, through NCBI's E-utilities."""
