"""Runs a command with more in its environment. The first argument has that, as a JSON object."""

import json
import os
import subprocess
import sys

if __name__ == "__main__":
    status = subprocess.run(sys.argv[2:], env=os.environ | json.loads(sys.argv[1])).returncode
    sys.exit(status if status >= 0 else 128 - status)
