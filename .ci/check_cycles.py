"""Fails if any files import each other in a circle. Imports for typing and inside functions count."""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

graph = grimp.build_graph("golemd", "golemctl", cache_dir=None)
try:
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()
except CycleError as error:
    sys.exit(f"these modules import each other: {' <- '.join(error.args[1])}")
print(f"no import cycles among {len(graph.modules)} modules")
