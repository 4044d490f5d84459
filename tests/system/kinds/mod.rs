//! The kinds whose controllers stand apart from a host, on a real API server.
