//! A Kubernetes operator for Metal3's BareMetalHost.

pub mod crd;
pub mod seam;
