include: "workflow/Snakefile"


# An included file's default target is dropped, so it is named again here.
use rule all as everything with:
    default_target: True
    conda:
        "workflow/envs/nullsig.yaml"
