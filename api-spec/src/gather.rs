//! Filling a `BTreeMap`, a `BTreeSet` or a JSON object.

pub trait Gather: Iterator + Sized {
    /// Like `collect`, which compiles a sort of its own, some 6 kB, wherever it fills a tree.
    fn gather<Tree: Default + Extend<Self::Item>>(self) -> Tree {
        let mut tree = Tree::default();
        tree.extend(self);
        tree
    }
}

impl<I: Iterator> Gather for I {}
