//! Counting the Machines of a set.

use crate::object::member::Member;
use crate::seam::Key;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// With those that are being deleted, since they still have a host.
    pub present: usize,
    /// Not deleted. The rest are parts of this.
    pub alive: usize,
    pub ready: usize,
    pub marked: usize,
    pub ready_unmarked: usize,
}

impl Census {
    pub fn of<'a>(members: impl Iterator<Item = (&'a Key, &'a Member)>) -> Self {
        let mut census = Self::default();
        for (_, member) in members {
            census.present += 1;
            census.alive += usize::from(!member.is_deleted);
            census.ready += usize::from(member.is_ready());
            census.marked += usize::from(!member.is_deleted && member.is_marked);
            census.ready_unmarked += usize::from(member.is_ready() && !member.is_marked);
        }
        census
    }
}
