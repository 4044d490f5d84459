"""Many hosts on real processes: what the benchmark and the soak share."""
