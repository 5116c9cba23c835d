//! Writing a commit message whose trailers are well formed.

use super::{Finding, Key, Kind};
use crate::trailers::message::Message;
use crate::{Checkout, RepoPath, Result, text};

/// The most paths that are filled in for `Caused`. One is enough to pass the bar.
const CAUSED_PATHS: usize = 5;

/// A commit message, as parts.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// The subject, and any paragraphs below it.
    pub prose: String,
    /// The trailers, in any order. Values under one key are joined into one line.
    pub trailers: Vec<(Key, String)>,
}

impl Draft {
    fn text(&self) -> String {
        let line = |&key: &Key| {
            let values = self.trailers.iter().filter(|(one, _)| *one == key);
            let values: Vec<_> = values.map(|(_, value)| text::printable(value.trim())).collect();
            let joined = if key == Key::Alternatives {
                values.iter().map(|one| one.replace('|', "/")).collect::<Vec<_>>().join(" | ")
            } else {
                values.join(", ")
            };
            (!values.is_empty()).then(|| format!("{key}: {joined}\n"))
        };
        let trailers: String = Key::ALL.iter().filter_map(line).collect();
        format!("{}\n\n{trailers}", self.prose.trim()).trim_end().to_owned() + "\n"
    }
}

impl Checkout {
    /// The message for what is staged, and what the gate holds against it. Where a rule needs
    /// `Caused` and has none, the staged paths are filled in.
    pub fn compose(&self, mut draft: Draft) -> Result<(String, Vec<Finding>)> {
        let message = Message::parse(&draft.text());
        let is_rule = matches!(message.kind(), Some(Kind::Decision | Kind::Constraint));
        if is_rule && !message.has(Key::Caused) {
            let (mut staged, scope) = (self.repo().staged_against(self.tip())?, message.scope());
            staged.sort_by_key(|path| !scope.covers(path));
            let entry = |path: &RepoPath| (Key::Caused, path.as_str().replace(',', "?"));
            draft.trailers.extend(staged.iter().take(CAUSED_PATHS).map(entry));
        }
        let text = draft.text();
        let findings = self.gate_staged(Message::parse(&text), self.tip(), false)?;
        Ok((text, findings))
    }
}
