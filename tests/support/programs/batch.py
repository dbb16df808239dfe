"""Runs each golemctl command line of a JSON list, and prints their exit statuses and outputs as JSON.

Starting Python and importing are most of a command's cost, so each command runs in a fork of this process.
"""

import importlib
import json
import os
import runpy
import sys

importlib.import_module("golemctl.app")
importlib.import_module("golemd.client")
results = []
for words in json.loads(sys.argv[1]):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        os.dup2(writer, 1)
        sys.argv = ["golemctl", *words]
        runpy.run_module("golemctl", run_name="__main__")
        sys.exit()
    os.close(writer)
    with open(reader) as pipe:
        output = pipe.read()
    results.append((os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), output))
print(json.dumps(results))
