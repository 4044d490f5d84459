//! A deterministic simulator of Ironic, with an admin API for delays, pauses and faults.
