name: nullsig
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.15
  - pip
  # Snakemake is not on conda-forge, so pip installs it along with nullsig.
  - pip:
      - --constraint constraints.txt
      - --editable .
