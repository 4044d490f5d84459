"""Ironic's own API suite and its real clients, against the simulator."""
