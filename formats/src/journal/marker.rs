//! `[!DECISION]`, `[!REALIZATION]` and `[!REVERSAL]`.

use schemars::JsonSchema;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::markdown::{Line, unmarked, without_bullet};

/// What a marker records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum MarkerKind {
    /// A choice that had an alternative.
    Decision,
    /// A finding that changed the agent's understanding.
    Realization,
    /// A decision that was made and then undone.
    Reversal,
}

impl MarkerKind {
    /// The three kinds.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The marker as it is written.
    pub fn tag(self) -> String {
        format!("[!{}]", self.name().to_ascii_uppercase())
    }

    /// The marker that a line starts with, and the rest of the line.
    pub(crate) fn opening(line: &str) -> Option<(Self, &str)> {
        let text = without_bullet(without_bullet(line));
        let tag = text.trim_start_matches(['*', '_']);
        let (name, rest) = tag.strip_prefix("[!")?.split_once(']')?;
        let name = name.to_ascii_lowercase().replace("lisation", "lization");
        let kind = Self::ALL.iter().copied().find(|kind| kind.name() == name)?;
        let emphasis = &text[..text.len() - tag.len()];
        let rest = rest.trim_start_matches(':');
        let rest = rest.strip_prefix(emphasis).or(rest.strip_suffix(emphasis)).unwrap_or(rest);
        Some((kind, rest.trim_start_matches(':').trim()))
    }
}

/// One marked paragraph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Marker {
    /// What it records.
    pub kind: MarkerKind,
    /// Its whole paragraph, as one line.
    pub text: String,
    /// Its first line, counted from 1.
    pub line: usize,
}

/// Whether a value was left as the stub has it.
pub fn is_todo(value: &str) -> bool {
    unmarked(value).trim_end_matches('.').eq_ignore_ascii_case("TODO")
}

/// The markers among `lines`, whose numbers lie `offset` below the file's.
pub(crate) fn markers(lines: &[Line<'_>], offset: usize) -> Vec<Marker> {
    let marker_at = |(index, line): (usize, &Line<'_>)| {
        let (kind, first) = MarkerKind::opening(line.text()).filter(|_| line.is_prose())?;
        let rest = lines[index + 1..].iter().map_while(continuation);
        let parts: Vec<&str> = [first].into_iter().chain(rest).collect();
        let text = parts.join(" ").trim().to_owned();
        (!text.is_empty() && !is_todo(&text)).then(|| Marker {
            kind,
            text,
            line: offset + line.number,
        })
    };
    lines.iter().enumerate().filter_map(marker_at).collect()
}

/// The text of a line that goes on with the paragraph above it.
pub(super) fn continuation<'a>(line: &'a Line<'_>) -> Option<&'a str> {
    let text = line.text().trim_start_matches(['>', ' ']);
    let starts_a_block = line.is_item() || text.starts_with('|') || line.is_rule();
    let goes_on = line.is_prose() && !text.is_empty() && !starts_a_block;
    (goes_on && MarkerKind::opening(text).is_none()).then_some(text)
}
