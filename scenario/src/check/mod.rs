//! Whether a check holds.

mod judge;
mod requests;

pub use self::judge::{View, judge};
pub use self::requests::Answered;
