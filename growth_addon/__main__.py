"""Batch entry: blender --background --python growth_addon/__main__.py -- INPUT -o OUTPUT"""

import importlib
import importlib.util
import sys
from pathlib import Path


def _package_name() -> str:
    """Blender runs this file as a lone script, so the package around it is loaded by its path."""
    if __package__:
        return __package__
    spec = importlib.util.spec_from_file_location(
        "growth_addon", Path(__file__).with_name("__init__.py")
    )
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return spec.name


if __name__ == "__main__":
    if "--" in sys.argv:
        arguments = sys.argv[sys.argv.index("--") + 1 :]
    else:
        arguments = sys.argv[1:] if __package__ else []
    sys.exit(importlib.import_module(f"{_package_name()}.batch").main(arguments))
