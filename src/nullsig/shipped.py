"""The workflow's files, which travel with the package."""

from nullsig.fingerprint import PACKAGE

# A wheel holds them inside the package. An editable install uses the checkout's.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
DEMO_CONFIG = ROOT / "config" / "config.yaml"
STARTER_CONFIG = ROOT / "config" / "starter.yaml"
PROFILES = ROOT / "workflow" / "profiles"
SNAKEFILE = str(ROOT / "workflow" / "Snakefile")
