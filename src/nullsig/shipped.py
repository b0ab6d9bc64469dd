"""The workflow's files, which travel with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package. An editable install uses the checkout's.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
DEMO_CONFIG = ROOT / "config" / "config.yaml"
STARTER_CONFIG = ROOT / "config" / "starter.yaml"
PROFILES = ROOT / "workflow" / "profiles"
SNAKEFILE = str(ROOT / "workflow" / "Snakefile")
