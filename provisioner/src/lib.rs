//! A typed Ironic client and idempotent host operations.
