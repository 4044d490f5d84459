//! The bound on what the rules of one inspection may do, since the whole world waits for them.

use serde_json::Value;

/// Roughly the bytes that rules may read or write.
const ALLOWANCE: usize = 16 << 20;
/// What each value costs beside its text.
const PER_VALUE: usize = 32;

pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(ALLOWANCE)
    }
}

impl Budget {
    pub fn spend(&mut self, cost: usize) -> Result<(), String> {
        let spent = || "the rules do more work than pyrite allows for one inspection".to_owned();
        self.0 = self.0.checked_sub(cost).ok_or_else(spent)?;
        Ok(())
    }

    /// Pays for going through a value once.
    pub fn spend_on(&mut self, value: &Value) -> Result<(), String> {
        self.spend(PER_VALUE + value.as_str().map_or(0, str::len))?;
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.spend_on(item)),
            Value::Object(entries) => entries.iter().try_for_each(|(key, value)| {
                self.spend(key.len()).and_then(|()| self.spend_on(value))
            }),
            _ => Ok(()),
        }
    }
}
