"""The tools that every worker has."""
