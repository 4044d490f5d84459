//! The choices of one run.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Dice(ChaCha8Rng);

impl Dice {
    /// Each run has a stream of its own, so it does not matter which thread plays it, or when.
    pub fn new(seed: u64, run: u64) -> Self {
        let mut stream = ChaCha8Rng::seed_from_u64(seed);
        stream.set_stream(run);
        Self(stream)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// A seed for the order of events, short enough to read.
    pub fn order(&mut self) -> u64 {
        self.0.random_range(1..1_000_000)
    }

    pub fn pick<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)].clone()
    }

    pub fn among<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len()))
    }

    /// Each choice comes with its weight.
    pub fn weighted<T: Clone, const N: usize>(&mut self, choices: [(usize, T); N]) -> T {
        let mut roll = self.below(choices.iter().map(|(weight, _)| weight).sum());
        let hit =
            |(weight, _): &(usize, T)| roll.checked_sub(*weight).map(|rest| roll = rest).is_none();
        choices[choices.iter().position(hit).unwrap_or(0)].1.clone()
    }
}
