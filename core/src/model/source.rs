//! Where a record is kept. A source is compared, stored and shown by its name.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::format::Format;

/// The formats that a name can stand for. serde passes no context, and a source is read back from
/// its name alone. Which of them a checkout reads is up to its [`Environment`](crate::Environment).
static INTERNED: RwLock<Vec<Source>> = RwLock::new(Vec::new());

/// Where a record is kept.
#[derive(Clone, Copy)]
pub enum Source {
    /// `.trailstone/decisions.yml`.
    Ledger,
    /// The private ledger, which stays on this machine.
    Private,
    /// Commit trailers.
    Trailers,
    /// The files of another format.
    Format(&'static dyn Format),
}

impl Source {
    pub(crate) const BUILT_IN: [Self; 3] = [Self::Ledger, Self::Private, Self::Trailers];

    /// Lets its name stand for it.
    pub(crate) fn intern(self) {
        if Self::named(self.name()).is_none() {
            INTERNED.write().unwrap_or_else(PoisonError::into_inner).push(self);
        }
    }

    /// Every source that has a [name](Self::named).
    pub(crate) fn interned() -> impl Iterator<Item = Self> {
        let formats = || INTERNED.read().unwrap_or_else(PoisonError::into_inner).clone();
        Self::BUILT_IN.into_iter().chain(std::iter::once_with(formats).flatten())
    }

    /// The name used in settings and in JSON.
    pub fn name(self) -> &'static str {
        self.rank_and_name().1
    }

    fn rank_and_name(self) -> (u8, &'static str) {
        match self {
            Self::Ledger => (0, "ledger"),
            Self::Private => (1, "private"),
            Self::Trailers => (2, "trailers"),
            Self::Format(format) => (3, format.name()),
        }
    }

    /// The source with that [`name`](Self::name), in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::interned().find(|source| source.name().eq_ignore_ascii_case(name))
    }

    /// Whether this is the public or the private ledger.
    pub fn is_ledger(self) -> bool {
        matches!(self, Self::Ledger | Self::Private)
    }

    /// The source whose ids this one shares: a private row may replace a public one.
    pub fn id_space(self) -> Self {
        if self.is_ledger() { Self::Ledger } else { self }
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.rank_and_name() == other.rank_and_name()
    }
}

impl Eq for Source {}

impl PartialOrd for Source {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Source {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank_and_name().cmp(&other.rank_and_name())
    }
}

impl Hash for Source {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name;

        impl de::Visitor<'_> for Name {
            type Value = Source;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("the name of a source")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Source, E> {
                Source::named(name).ok_or_else(|| {
                    let known: Vec<_> = Source::interned().map(|one| format!("`{one}`")).collect();
                    let known = known.join(", ");
                    E::custom(format!("unknown variant `{name}`, expected one of {known}"))
                })
            }
        }

        deserializer.deserialize_str(Name)
    }
}

impl JsonSchema for Source {
    fn schema_name() -> Cow<'static, str> {
        "Source".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let choice = |source: Self| {
            let description = match source {
                Self::Private => "The private ledger, which stays on this machine.",
                _ => source.format().description(),
            };
            json_schema!({"description": description, "type": "string", "const": source.name()})
        };
        let choices: Vec<_> = Self::interned().map(choice).collect();
        json_schema!({"description": "Where a record is kept.", "oneOf": choices})
    }
}
