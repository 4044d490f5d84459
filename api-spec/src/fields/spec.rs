//! One row of a table of fields or parameters.

use serde_json::{Map, Value};

use crate::Microversion;

/// What a value may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Letters, digits and `-._~`, as a name in a path must be.
    Name,
    /// A UUID or a name.
    Ident,
    Uuid,
    Mac,
    Time,
    Boolean,
    /// A boolean, or a string that spells one.
    Flag,
    Integer,
    /// An integer, or a string that spells one.
    Numeral,
    /// A list, or a string with commas, which is taken in lower case.
    Words,
    Object,
    List,
    /// Links to the sub-resource with the field's name.
    Links,
    Any,
}

/// What clients do with a field. The constants combine with `|`.
pub mod uses {
    pub const SHOW: u8 = 1;
    pub const SELECT: u8 = 1 << 1;
    pub const SORT: u8 = 1 << 2;
    pub const CREATE: u8 = 1 << 3;
    pub const PATCH: u8 = 1 << 4;
    pub const ALL: u8 = SHOW | SELECT | SORT | CREATE | PATCH;
}

/// The value of a field that was never set. Objects and lists are empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    Null,
    Flag(bool),
    Integer(i64),
    Text(&'static str),
}

/// What setting a field to null, or removing it, does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Null {
    /// A patch leaves null; a new resource gets the preset.
    Stays,
    Resets,
    Refused,
    /// Null is refused, but removal brings the preset back.
    OnlyRemoval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    None,
    /// Resources are looked up by the value, which several may share.
    Shared,
    Unique,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    pub about: &'static str,
    pub kind: Kind,
    /// The most characters in a string.
    pub longest: Option<usize>,
    /// The name of a schema in [`crate::shapes`] that the value must match too.
    pub shape: Option<&'static str>,
    pub since: Microversion,
    pub uses: u8,
    /// The uses that get 400 before `since`, as if the name were a mistake. Others get 406.
    pub unknown: u8,
    /// The uses that Ironic allows before `since`, although it hides the field then.
    pub unguarded: u8,
    pub required: bool,
    pub preset: Preset,
    pub null: Null,
    pub index: Index,
    /// Whether replies mask the passwords inside.
    pub masked: bool,
    /// Whether replies may hide the whole value behind null.
    pub withheld: bool,
}

/// A value that clients may do everything with, at every version.
pub const fn a(kind: Kind) -> Spec {
    let uses = match kind {
        Kind::Links => uses::SHOW | uses::SELECT,
        Kind::Time => uses::SHOW | uses::SELECT | uses::SORT,
        Kind::Object | Kind::List => uses::ALL & !uses::SORT,
        _ => uses::ALL,
    };
    Spec {
        about: "",
        kind,
        longest: None,
        shape: None,
        since: Microversion::OLDEST,
        uses,
        unknown: 0,
        unguarded: 0,
        required: false,
        preset: Preset::Null,
        null: Null::Stays,
        index: Index::None,
        masked: false,
        withheld: false,
    }
}

impl Spec {
    pub const fn allows(&self, usage: u8) -> bool {
        self.uses & usage != 0
    }

    /// The value of a field that was never set.
    pub fn unset(&self) -> Value {
        match (self.preset, self.kind) {
            (Preset::Flag(flag), _) => flag.into(),
            (Preset::Integer(number), _) => number.into(),
            (Preset::Text(text), _) => text.into(),
            (Preset::Null, Kind::Object) => Map::new().into(),
            (Preset::Null, Kind::List) => Value::Array(Vec::new()),
            (Preset::Null, _) => Value::Null,
        }
    }

    pub const fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    pub const fn since(self, since: Microversion) -> Self {
        Self { since, ..self }
    }

    /// Like `since`, where older versions treat the name as a mistake.
    pub const fn unknown_before(self, since: Microversion) -> Self {
        self.since(since).unknown(uses::ALL)
    }

    pub const fn unknown(self, unknown: u8) -> Self {
        Self { unknown, ..self }
    }

    pub const fn unguarded(self, unguarded: u8) -> Self {
        Self { unguarded, ..self }
    }

    pub const fn up_to(self, characters: usize) -> Self {
        Self { longest: Some(characters), ..self }
    }

    pub const fn shaped(self, shape: &'static str) -> Self {
        Self { shape: Some(shape), ..self }
    }

    pub const fn never(self, uses: u8) -> Self {
        Self { uses: self.uses & !uses, ..self }
    }

    pub const fn only(self, uses: u8) -> Self {
        Self { uses, ..self }
    }

    pub const fn read_only(self) -> Self {
        self.never(uses::CREATE | uses::PATCH)
    }

    pub const fn required(self) -> Self {
        Self { required: true, null: Null::Refused, ..self }
    }

    pub const fn preset(self, preset: Preset) -> Self {
        Self { preset, ..self }
    }

    pub const fn null(self, null: Null) -> Self {
        Self { null, ..self }
    }

    pub const fn unique(self) -> Self {
        Self { index: Index::Unique, ..self }
    }

    pub const fn indexed(self) -> Self {
        Self { index: Index::Shared, ..self }
    }

    pub const fn withheld(self) -> Self {
        Self { withheld: true, ..self }
    }

    pub const fn masked(self) -> Self {
        Self { masked: true, ..self }
    }
}

pub const TEXT: Spec = a(Kind::Text);
pub const UUID: Spec = a(Kind::Uuid);
pub const TIME: Spec = a(Kind::Time);
pub const FLAG: Spec = a(Kind::Flag);
pub const OBJECT: Spec = a(Kind::Object);
pub const LIST: Spec = a(Kind::List);
pub const LINKS: Spec = a(Kind::Links);
pub const OFF: Spec = FLAG.preset(Preset::Flag(false));
pub const ON: Spec = FLAG.preset(Preset::Flag(true));
/// A resource's own UUID.
pub const ID: Spec = UUID.never(uses::PATCH).unique();
/// The UUID of another resource. Ironic stores a row number, so it cannot sort by this.
pub const REFERENCE: Spec = UUID.never(uses::SORT).indexed();
