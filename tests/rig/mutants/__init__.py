"""Measures the explorer and its judge with bugs: some planted by hand, and some drawn blind."""
