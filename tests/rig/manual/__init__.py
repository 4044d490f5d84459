"""Runs the commands that the README and the docs print."""
