"""Fuzz targets for our own parsers. Only the runner needs atheris; the suite gives each target its seeds."""
