use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};
use serde_json::Value;

/// An object as the server stores it, so that fields we do not know survive our writes.
///
/// It reads as JSON, and its clones share one copy.
#[derive(Clone)]
pub struct Object(Arc<Form>);

enum Form {
    Parsed(Value),
    /// Text takes a small part of the memory. It is parsed when it is first read.
    Packed(Arc<str>, OnceLock<Value>),
}

impl Object {
    pub fn new(value: Value) -> Self {
        Self(Arc::new(Form::Parsed(value)))
    }

    /// Lets go of the parsed form. Clones that were made before keep theirs.
    pub(crate) fn pack(&mut self) {
        let text = match &*self.0 {
            Form::Parsed(value) => value.to_string().into(),
            Form::Packed(_, value) if value.get().is_none() => return,
            Form::Packed(text, _) => Arc::clone(text),
        };
        self.0 = Arc::new(Form::Packed(text, OnceLock::new()));
    }

    /// Reads it without keeping the parsed form, for a walk through many.
    pub(crate) fn peek(&self) -> Cow<'_, Value> {
        match &*self.0 {
            Form::Packed(text, value) if value.get().is_none() => Cow::Owned(unpack(text)),
            _ => Cow::Borrowed(self),
        }
    }
}

/// It cannot fail: the value came through this parser, and so is within its limit on nesting.
fn unpack(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

impl Deref for Object {
    type Target = Value;

    fn deref(&self) -> &Value {
        match &*self.0 {
            Form::Parsed(value) => value,
            Form::Packed(text, value) => value.get_or_init(|| unpack(text)),
        }
    }
}

impl AsRef<Value> for Object {
    fn as_ref(&self) -> &Value {
        self
    }
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self::new(value)
    }
}

impl Default for Object {
    fn default() -> Self {
        Self::new(Value::Null)
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for Object {}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::serialize(self, serializer)
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use serde_json::json;

    use super::Object;

    #[test]
    fn packing_loses_nothing() {
        // serde_json misreads the last digit of these without `float_roundtrip`.
        let clocks = [2.638344616030823e-256, 51.248178375505404, -93.31137037688033];
        let value = json!({"clocks": clocks, "bytes": u64::MAX, "name": "é\"\0", "none": {}});
        let mut object = Object::new(value.clone());
        for _ in 0..2 {
            object.pack();
            assert!(matches!(object.peek(), Cow::Owned(seen) if seen == value));
            assert_eq!(*object, value);
            assert!(matches!(object.peek(), Cow::Borrowed(_)));
        }
    }
}
