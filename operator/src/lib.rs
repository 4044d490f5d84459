//! A Kubernetes operator for Metal3's BareMetalHost.

pub mod seam;
