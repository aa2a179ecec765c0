"""Python imports this as it starts. It seals the process, and then runs the sitecustomize that it hides."""

import importlib.machinery
import importlib.util
import os
import sys

if "GOLDENTOOL_SEAL" in os.environ:
    importlib.import_module("goldentool_seal").install(os.environ["GOLDENTOOL_SEAL"])

_others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if __name__ == "sitecustomize" and _hidden and _hidden.loader:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
