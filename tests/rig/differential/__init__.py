"""Plays the same requests on real Ironic and on the simulator. See docs/development/testing.md."""
