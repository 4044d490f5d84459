"""Installs, starts and stops the real components that pyrite is tested against."""
