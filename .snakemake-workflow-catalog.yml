usage:
  mandatory-flags:
    desc: >-
      No flag is needed. Jobs run in Snakemake's own Python environment, so first install the same
      release of nullsig there, as its README shows. Then run `snakemake --cores all`.
    flags: ""
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
    report: true
  report: true  # the catalog documents the key above, and its code reads this one
