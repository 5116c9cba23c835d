//! A payload, decoded only where it is asked about.

use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use serde::Deserializer;
use serde::de::{DeserializeOwned, IgnoredAny, Visitor};

/// One JSON value. What is absent, or of another type than asked for, reads as nothing.
#[derive(Clone, Debug, Default)]
pub struct Json<'a> {
    raw: &'a [u8],
    fields: Vec<(String, &'a [u8])>,
}

impl<'a> Json<'a> {
    /// `None` unless `raw` is an object.
    pub fn object(raw: &'a [u8]) -> Option<Self> {
        let mut rest = raw.trim_ascii_start().strip_prefix(b"{")?.trim_ascii_start();
        let mut fields = Vec::new();
        while !rest.starts_with(b"}") {
            let (key, _) = take::<String>(&mut rest)?;
            rest = rest.strip_prefix(b":")?.trim_ascii_start();
            fields.push((key, take::<IgnoredAny>(&mut rest)?.1));
            rest = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii_start();
        }
        Some(Self { raw, fields })
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Self {
        Self::of(self.field(key).unwrap_or_default())
    }

    fn of(raw: &'a [u8]) -> Self {
        Self::object(raw).unwrap_or(Self { raw, fields: Vec::new() })
    }

    /// The value as it was sent.
    pub fn bytes(&self) -> &'a [u8] {
        self.raw
    }

    /// The values in this list.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let mut rest = self.raw.strip_prefix(b"[").unwrap_or_default().trim_ascii_start();
        std::iter::from_fn(move || {
            let (_, raw) = take::<IgnoredAny>(&mut rest)?;
            rest = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii_start();
            Some(Self::of(raw))
        })
    }

    /// This value, if it is a string.
    pub fn string(&self) -> Option<String> {
        text_of(self.raw)
    }

    /// The string under the first of `keys` that has one, even an empty one.
    pub fn first_string(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| text_of(self.field(key)?))
    }

    /// Whether `key` is there, and not null.
    pub fn has(&self, key: &str) -> bool {
        self.field(key).is_some_and(|raw| raw != b"null")
    }

    /// Whether `key` is true.
    pub fn is(&self, key: &str) -> bool {
        self.field(key) == Some(b"true")
    }

    /// The string under `key`, unless it is empty.
    pub fn text(&self, key: &str) -> Option<String> {
        text_of(self.field(key)?).filter(|text| !text.is_empty())
    }

    /// The string under the first of `keys` that has one.
    pub fn first_text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.text(key))
    }

    /// The strings in the list under `key`.
    pub fn texts(&self, key: &str) -> Vec<String> {
        self.field(key).and_then(|raw| serde_json::from_slice(raw).ok()).unwrap_or_default()
    }

    /// The string or number under `key`, as text.
    pub fn id(&self, key: &str) -> Option<String> {
        let number = || serde_json::from_slice::<serde_json::Number>(self.field(key)?).ok();
        self.text(key).or_else(|| Some(number()?.to_string()))
    }

    /// This value if it is a string, or else each string directly in it.
    pub fn strings(&self) -> impl Iterator<Item = String> {
        [self.raw].into_iter().chain(self.fields.iter().map(|(_, raw)| *raw)).filter_map(text_of)
    }

    /// A hash of the value, whatever the order of its keys, and without the `ignored` ones.
    pub fn fingerprint(&self, ignored: &[&str]) -> u64 {
        let hash = |key: &str, raw: &[u8]| {
            let mut hasher = DefaultHasher::new();
            hasher.write(key.as_bytes());
            hasher.write(raw);
            hasher.finish()
        };
        if self.fields.is_empty() {
            return hash("", self.raw);
        }
        let kept = self.fields.iter().filter(|(key, _)| !ignored.contains(&key.as_str()));
        kept.map(|(key, raw)| hash(key, raw)).fold(0, u64::wrapping_add)
    }

    fn field(&self, key: &str) -> Option<&'a [u8]> {
        self.fields.iter().find(|(name, _)| name == key).map(|(_, raw)| *raw)
    }
}

/// Takes one value and its bytes off the front of `rest`.
fn take<'a, T: DeserializeOwned>(rest: &mut &'a [u8]) -> Option<(T, &'a [u8])> {
    let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
    let value = values.next()?.ok()?;
    let (raw, after) = rest.split_at(values.byte_offset());
    *rest = after.trim_ascii_start();
    Some((value, raw))
}

/// Read as bytes, because JavaScript hosts can send half of a surrogate pair.
fn text_of(raw: &[u8]) -> Option<String> {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    serde_json::Deserializer::from_slice(raw).deserialize_bytes(Lossy).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_found_past_values_of_every_type() {
        let raw = br#"{ "n": 12, "l": ["a"], "o": {"s": "x\ud83d"}, "t": true, "z": null }"#;
        let json = Json::object(raw).unwrap();
        assert_eq!(json.id("n").as_deref(), Some("12"));
        assert_eq!(json.texts("l"), ["a"]);
        assert!(json.get("o").text("s").unwrap().starts_with('x'));
        assert_eq!(json.get("l").items().map(|one| one.string().unwrap()).collect::<String>(), "a");
        assert!(json.is("t") && !json.has("z") && json.text("n").is_none());
    }
}
