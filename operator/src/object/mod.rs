//! Kubernetes objects as every controller reads and edits them.

pub mod annotations;
pub mod conditions;
mod event;
pub mod links;
pub mod member;
pub mod meta;
pub mod secret;
pub mod stored;
pub mod yaml;

pub use self::event::Event;
