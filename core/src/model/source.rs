//! Where a record is kept. A source is compared, stored and shown by its name.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::format::{self, Format};

/// Where a record is kept.
#[derive(Clone, Copy)]
pub enum Source {
    /// `.trailstone/decisions.yml`.
    Ledger,
    /// The private ledger, which stays on this machine.
    Private,
    /// Commit trailers.
    Trailers,
    /// The files of a [registered](format::register) format.
    Format(&'static dyn Format),
}

impl Source {
    /// Every source, in reading order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let registered = format::registered().formats.iter().map(|format| Self::Format(*format));
        [Self::Ledger, Self::Private, Self::Trailers].into_iter().chain(registered)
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
        Self::all().find(|source| source.name().eq_ignore_ascii_case(name))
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
                    let known: Vec<_> = Source::all().map(|one| format!("`{one}`")).collect();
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
        let choices: Vec<_> = Self::all().map(choice).collect();
        json_schema!({"description": "Where a record is kept.", "oneOf": choices})
    }
}
