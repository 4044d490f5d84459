//! Seeded randomness.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uuid::Uuid;

/// One random stream. Streams with different labels do not affect each other.
#[derive(Clone)]
pub struct Chance(ChaCha8Rng);

impl Chance {
    pub fn new(seed: u64, label: &str) -> Self {
        // FNV-1a, because the standard library's hashes may change between releases.
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(label.bytes().fold(0xcbf2_9ce4_8422_2325, mix));
        Self(generator)
    }

    /// The stream after `used` of its 32-bit words.
    pub fn resumed(seed: u64, label: &str, used: u64) -> Self {
        let mut chance = Self::new(seed, label);
        chance.0.set_word_pos(used.into());
        chance
    }

    pub fn used(&self) -> u64 {
        self.0.get_word_pos().try_into().unwrap_or(u64::MAX)
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        self.0.random()
    }

    pub fn uuid(&mut self) -> Uuid {
        uuid::Builder::from_random_bytes(self.bytes()).into_uuid()
    }

    /// A number from 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        self.0.random()
    }
}
