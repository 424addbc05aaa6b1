"""Calls `MODULE.FUNCTION` of this folder with JSON keyword arguments, and prints its result as the last line."""

import importlib
import json
import sys

module, function = sys.argv[1].split(".")
print(json.dumps(getattr(importlib.import_module(module), function)(**json.loads(sys.argv[2]))))
