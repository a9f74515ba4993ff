"""`python -m snugfit` runs the command, for environments whose scripts are not on the PATH."""

import os
import sys
from importlib import metadata

command = next(file for file in metadata.files("snugfit") or () if file.parts[-2:] == ("bin", "snugfit"))
os.environ["SNUGFIT_PYTHON"] = sys.executable
os.execv(str(command.locate()), ["snugfit", *sys.argv[1:]])
