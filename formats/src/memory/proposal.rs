//! A decision that waits to be written down.

use forewarn_core::text;
use jiff::civil::Date;

use super::MemoryError;
use crate::markdown::links::{self, Side};
use crate::markdown::{
    Document, Field, after_words, fields, first_word, inline, paths_in, scope_of, written_paths,
};

/// The kinds of thing that are decided, as they are written.
pub const CATEGORIES: [&str; 4] = ["ARCHITECTURE", "TECHNOLOGY", "PATTERN", "POLICY"];

/// The category that `text` starts with, in any letter case.
pub(super) fn category_in(text: &str) -> Option<&'static str> {
    let word = first_word(text);
    CATEGORIES.into_iter().find(|name| name.eq_ignore_ascii_case(&word))
}

/// The fields of a new entry. All but the last two are needed.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "they are the format's own field names")]
pub struct Proposal {
    pub title: String,
    pub category: String,
    pub context: String,
    pub decision: String,
    pub rationale: String,
    pub consequences: String,
    /// From the repository root.
    pub scope: Vec<String>,
    pub supersedes: Vec<String>,
}

impl Proposal {
    /// Reads the one `PROPOSED DECISION:` block in an agent's reply.
    pub fn from_block(reply: &str) -> Result<Self, MemoryError> {
        const NAMES: [&str; 8] = [
            "Title",
            "Category",
            "Context",
            "Decision",
            "Rationale",
            "Consequences",
            "Scope",
            "Supersedes",
        ];
        let opens = |line: &&str| {
            after_words(line, "proposed decision")
                .is_some_and(|rest| !rest.contains(char::is_alphanumeric))
        };
        let blocks = reply.lines().filter(opens).count();
        if blocks != 1 {
            return Err(MemoryError::Blocks(blocks));
        }
        // Agents often put the block in a code fence.
        let lines = reply.lines().skip_while(|line| !opens(line)).skip(1).map(str::trim);
        let block =
            lines.take_while(|line| !line.starts_with("```")).collect::<Vec<_>>().join("\n");
        let document = Document::parse(&block);
        let mut fields = fields(&document.lines, &NAMES);
        // What follows the last field after a blank line is the rest of the reply.
        if let Some(last) = fields.last_mut().filter(|last| !last.value.is_empty()) {
            last.below = last.below.split(|line| !line.is_prose()).next().unwrap_or_default();
        }
        let [title, category, context, decision, rationale, consequences, scope, supersedes] =
            NAMES.map(|name| {
                fields.iter().find(|field| field.is(name)).map(Field::whole).unwrap_or_default()
            });
        let supersedes = links::listed(&supersedes, Side::New, 0).into_iter();
        let supersedes = supersedes.filter(|link| !link.is_partial).map(|link| link.name).collect();
        Ok(Self {
            title,
            category,
            context,
            decision,
            rationale,
            consequences,
            scope: paths_in(&scope),
            supersedes,
        })
    }

    /// The entry, from its heading to its last field.
    pub(super) fn written(&self, id: &str, today: Date) -> Result<String, MemoryError> {
        let needed = [
            ("title", &self.title),
            ("category", &self.category),
            ("context", &self.context),
            ("decision", &self.decision),
            ("rationale", &self.rationale),
            ("consequences", &self.consequences),
        ]
        .map(|(name, text)| (name, inline(text)));
        let missing: Vec<_> =
            needed.iter().filter(|(_, text)| text.is_empty()).map(|(name, _)| *name).collect();
        if !missing.is_empty() {
            return Err(MemoryError::Missing(missing));
        }
        let [title, category, context, decision, rationale, consequences] =
            needed.map(|(_, text)| text);
        let category = category_in(&category).ok_or(MemoryError::Category(category))?;
        let mut lines = vec![
            format!("### [{id}] {title}"),
            format!("**Category:** {category}"),
            format!("**Date:** {today}"),
            "**Status:** PROPOSED".to_owned(),
        ];
        if !self.supersedes.is_empty() {
            lines.push(format!("**Supersedes:** [{}]", self.supersedes.join("], [")));
        }
        if !self.scope.is_empty() {
            scope_of(&self.scope).map_err(MemoryError::Path)?;
            lines.push(format!("**Scope:** {}", listed_paths(&self.scope)?));
        }
        lines.push(format!(
            "\n**Context:** {context}\n**Decision:** {decision}\n**Rationale:** {rationale}\n\
             **Consequences:** {consequences}"
        ));
        Ok(lines.join("\n"))
    }
}

/// `paths` as a list that reads back the same.
pub(super) fn listed_paths(paths: &[String]) -> Result<String, MemoryError> {
    match paths.iter().find(|path| path.contains(|c| c == '`' || text::is_unprintable(c))) {
        Some(path) => {
            Err(MemoryError::Path(format!("{path} holds a backtick or a control character")))
        }
        None => Ok(written_paths(paths)),
    }
}
