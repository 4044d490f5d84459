//! Collecting into a tree.

/// `collect` compiles a sort of its own, some 8 kB of code, at each place that fills a tree with it.
pub trait Gather: Iterator + Sized {
    fn gather<Tree: Default + Extend<Self::Item>>(self) -> Tree {
        let mut tree = Tree::default();
        tree.extend(self);
        tree
    }
}

impl<I: Iterator> Gather for I {}
