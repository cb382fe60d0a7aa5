"""The `swarm` command with shorter waits than any setting gives: `hurried.py '{"MODULE:CONSTANT": 1}' ARGUMENT...`"""

import json
import sys
from importlib import import_module
from unittest.mock import patch

from swarm.cli import main

if __name__ == "__main__":
    for target, value in json.loads(sys.argv.pop(1)).items():
        module, _, name = target.partition(":")
        patch.object(import_module(module), name, value).start()  # It fails if there is no such constant.
    main()
