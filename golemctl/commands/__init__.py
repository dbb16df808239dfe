"""One file for each command or small family. A function's docstring is its help."""
