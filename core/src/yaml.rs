//! Limits on other people's YAML. The parser has none that bound its time or memory.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

/// The most YAML that is parsed in one go.
pub(crate) const MAX_BYTES: usize = 4 << 20;
/// The most brackets that may be open at once. The parser slows down with each.
pub(crate) const MAX_OPEN_BRACKETS: usize = 1000;
/// How many times its own size a text may become through aliases.
const MAX_GROWTH: usize = 100;

/// Reads one document, unless it is past a limit.
pub fn read<T: DeserializeOwned>(yaml: &str) -> serde_yaml::Result<T> {
    let refusal = |cause: String| Err(de::Error::custom(cause));
    if yaml.len() > MAX_BYTES {
        return refusal(format!("it is past the limit of {} MiB", MAX_BYTES >> 20));
    }
    if let Some(line) = line_nested_too_deeply(yaml) {
        return refusal(format!(
            "brackets nest past the limit of {MAX_OPEN_BRACKETS} at line {line}"
        ));
    }
    if yaml.contains('&') && yaml.contains('*') {
        let numbers = yaml.split(|c: char| !c.is_ascii_hexdigit()).map(str::len);
        let limit = format!("{MAX_GROWTH} times its size");
        let walk = Walk {
            budget: &Budget::new(yaml.len() * MAX_GROWTH, limit),
            number: numbers.max().unwrap_or(0),
        };
        walk.deserialize(serde_yaml::Deserializer::from_str(yaml))?;
    }
    serde_yaml::from_str(yaml)
}

/// The line on which more than [`MAX_OPEN_BRACKETS`] may be open.
///
/// Only the parser can tell which bracket starts a collection, so each is taken to, and followed
/// from there. Readings that reach the same [`Spot`] go on alike, so the deepest stands for all.
pub(crate) fn line_nested_too_deeply(yaml: &str) -> Option<usize> {
    yaml.bytes().filter(|byte| b"[{".contains(byte)).nth(MAX_OPEN_BRACKETS)?;
    let (mut readings, mut previous, mut line) = (Vec::<(Spot, usize)>::new(), '\n', 1);
    for c in yaml.chars() {
        readings.retain_mut(|(spot, depth)| {
            let change;
            (*spot, change) = spot.after(previous, c);
            *depth = depth.saturating_add_signed(change);
            *depth > 0
        });
        if matches!(c, '[' | '{') {
            readings.push((Spot::Between, 1));
        }
        readings.sort_unstable_by(|one, other| other.cmp(one));
        readings.dedup_by_key(|(spot, _)| *spot);
        if readings.iter().any(|(_, depth)| *depth > MAX_OPEN_BRACKETS) {
            return Some(line);
        }
        (previous, line) = (c, line + usize::from(c == '\n'));
    }
    None
}

/// Where a character is, between brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spot {
    Between,
    Plain,
    Anchor,
    Tag,
    VerbatimTag,
    SingleQuoted,
    DoubleQuoted,
    Escaped,
    Comment,
}

impl Spot {
    /// The spot that follows `c`, and what `c` adds to the depth.
    fn after(self, previous: char, c: char) -> (Self, isize) {
        let is_break = |c| matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        let is_blank = |c| c == ' ' || c == '\t' || is_break(c);
        let spot = match (self, c) {
            (Self::DoubleQuoted, '\\') => Self::Escaped,
            (Self::DoubleQuoted, '"') | (Self::SingleQuoted, '\'') | (Self::VerbatimTag, '>') => {
                Self::Between
            }
            (Self::Comment, _) if is_break(c) => Self::Between,
            (Self::DoubleQuoted | Self::SingleQuoted | Self::VerbatimTag | Self::Comment, _) => {
                self
            }
            (Self::Escaped, _) | (Self::Between, '"') => Self::DoubleQuoted,
            (_, '[' | '{') => return (Self::Between, 1),
            (_, ']' | '}') => return (Self::Between, -1),
            (_, ',') | (Self::Between | Self::Anchor, ':' | '?') => Self::Between,
            (Self::Plain, '#') if is_blank(previous) => Self::Comment,
            (Self::Plain, _) if previous != ':' => self,
            (_, _) if is_blank(c) => Self::Between,
            (Self::Between, '\u{feff}') if is_break(previous) => self,
            (Self::Between, '\'') => Self::SingleQuoted,
            (Self::Between, '#') => Self::Comment,
            (Self::Between, '&' | '*') => Self::Anchor,
            (Self::Between, '!') => Self::Tag,
            (Self::Between, _) => Self::Plain,
            (Self::Tag, '<') => Self::VerbatimTag,
            _ => self,
        };
        (spot, 0)
    }
}

/// How many more bytes a text may become as its aliases are expanded.
pub(crate) struct Budget {
    left: Cell<usize>,
    /// All of it, in words.
    limit: String,
}

impl Budget {
    pub fn new(bytes: usize, limit: String) -> Self {
        Self { left: Cell::new(bytes), limit }
    }

    pub fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let refusal = || E::custom(format!("aliases expand it past the limit of {}", self.limit));
        self.left.set(self.left.get().checked_sub(bytes).ok_or_else(refusal)?);
        Ok(())
    }
}

/// Walks a document with its aliases expanded, keeping nothing, until the budget runs out.
#[derive(Clone, Copy)]
struct Walk<'a> {
    budget: &'a Budget,
    /// What a number costs. A visitor is not shown how long it was, so this is the longest.
    number: usize,
}

impl Walk<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.budget.spend(bytes + 2)
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.spend(0)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_numbers {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: de::Error>(self, _: $kind) -> Result<(), E> {
            self.spend(self.number)
        }
    )*};
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    visit_numbers!(
        visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128,
        visit_f64: f64
    );

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_none<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_yaml::Value;

    use super::*;

    #[test]
    fn a_closing_bracket_in_text_closes_nothing() {
        let levels =
            ["[", "[\"]\",", "[']',", "[\"\\\"]\",", "[a #]\n,", "{a: \"}\", b: ", "[&a ']',"];
        for level in levels.into_iter().chain(["[!<]> a,", "[it's, ']',"]) {
            let yaml = format!("a: \"[ \"\nb: {}", level.repeat(1001));
            assert!(line_nested_too_deeply(&yaml).is_some(), "{level}");
        }
    }

    #[test]
    fn many_brackets_side_by_side_are_no_nesting() {
        let json = r#"{"id":"a","decision":"it's [sic","scope":["app/[id]/**","*.{a,b}"]},"#;
        assert_eq!(line_nested_too_deeply(&format!("[{}]", json.repeat(2000))), None);
        let rows =
            "- decision: \"[!NOTE] see [it's here] and [\\\"that\\\"]\"\n  scope: [a, 'b']\n";
        assert_eq!(line_nested_too_deeply(&rows.repeat(2000)), None);
    }

    #[test]
    fn aliases_may_repeat_a_value_but_not_without_end() {
        let repeated = |value: &str, times| {
            read::<Value>(&format!("a: &a {value}\nb: [{}]", "*a,".repeat(times)))
        };
        assert_eq!(repeated("[x, 1, ~, !t y, {k: true}]", 20).unwrap()["b"][19][0], "x");
        for value in ["x".repeat(5000), format!("1.{}", "0".repeat(5000))] {
            assert!(repeated(&value, 5000).unwrap_err().to_string().contains("limit"));
        }
    }
}
