"""Starts the program that is installed with the package."""

import os
import sys
from pathlib import Path

from . import _core


def main() -> None:
    program = Path(_core.installation_folder(), "bin", "sceneprior")
    os.environ.setdefault("SCENEPRIOR_PYTHON", sys.executable)
    os.execv(program, ["sceneprior", *sys.argv[1:]])


if __name__ == "__main__":
    main()
