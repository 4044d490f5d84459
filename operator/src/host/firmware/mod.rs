//! RAID, BIOS settings and firmware: showing them, and changing them by cleaning or servicing.

pub mod bios;
pub mod changes;
pub mod mirror;
pub mod raid;
pub mod service;
