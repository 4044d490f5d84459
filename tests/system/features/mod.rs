//! What a host can be asked for beyond an image, on a real API server.
