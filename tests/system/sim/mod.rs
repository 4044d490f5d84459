//! `pyrite sim`, as a process: its files, signals and listeners.
