//! What one row means.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::fields::{Fields, KEYS, Value};
use super::layout::key_lines;
use super::{Fault, MAX_TEXT_BYTES};
use crate::dates::timestamp;
use crate::text::clipped;
use crate::{
    Decision, DecisionId, Fix, Goal, Pattern, PatternKind, RepoPath, Revision, Scope, Source,
    Status, Validation,
};

pub(crate) const RATIFIED_BY: &str = ", ratified by ";
pub(super) const REJECTED_BY: &str = ", rejected by ";
pub(super) const DISPUTED: &str =
    "this proposal was ratified on one branch and rejected on another";

/// A row, as a record of the public ledger with no location yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Record {
    Decision(Decision),
    Validation(Validation),
    Goal(Goal),
    /// Restates the row `of` for trailstone; see [`echoes`](super::echoes).
    Echo {
        id: DecisionId,
        of: DecisionId,
        supersedes: Option<DecisionId>,
    },
}

impl Record {
    pub fn id(&self) -> &DecisionId {
        match self {
            Self::Decision(Decision { id, .. })
            | Self::Validation(Validation { id, .. })
            | Self::Goal(Goal { id, .. })
            | Self::Echo { id, .. } => id,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Decision(Decision { status, .. }) | Self::Goal(Goal { status, .. }) => *status,
            Self::Validation(_) | Self::Echo { .. } => Status::Active,
        }
    }
}

/// A row that can be trusted. The lines of its flaws count from its own first line.
#[derive(Debug)]
pub(super) struct Row {
    /// `None` for an empty row, or a kind that another tool added.
    pub record: Option<Record>,
    pub flaws: Vec<Fault>,
}

impl Row {
    /// `text` is what `fields` were read from, if known; it gives faults their lines.
    pub fn new(fields: &Fields, text: &str) -> Result<Self, Fault> {
        let mut reading = Reading { fields, text, flaws: Vec::new() };
        let record = reading.record()?;
        Ok(Self { record, flaws: reading.flaws })
    }
}

struct Reading<'a> {
    fields: &'a Fields,
    text: &'a str,
    flaws: Vec<Fault>,
}

impl Reading<'_> {
    fn record(&mut self) -> Result<Option<Record>, Fault> {
        if *self.fields == Fields::default() {
            return Ok(None);
        }
        self.check_repeats()?;
        let text = |key| self.fields.text(key).map(|id| DecisionId::new(id.trim()));
        if let (Some(of), Some(id)) = (text("echoes"), text("id")) {
            return Ok(Some(Record::Echo { id, of, supersedes: text("supersedes") }));
        }
        let kind = self.word("kind");
        let read = match kind.as_deref() {
            None | Some("decision") => Self::decision,
            Some("validation") => Self::validation,
            Some("goal") => Self::goal,
            Some("amendment") => Self::amendment,
            Some(other) => {
                let kinds = ["decision", "validation", "goal", "amendment"];
                if let Some(meant) = kinds.into_iter().find(|kind| is_slip_for(kind, other)) {
                    self.ignored("kind", other, meant);
                }
                return Ok(None);
            }
        };
        self.check_sizes()?;
        self.suspect_mistyped_keys();
        let id = self.required("id", "a name of its own, such as `id: d_6d0bf686`")?;
        read(self, DecisionId::new(id.trim())).map(Some)
    }

    fn decision(&mut self, id: DecisionId) -> Result<Record, Fault> {
        if self.fields.text("decision").is_none() && self.fields.text("decisionId").is_some() {
            let message = "this row has `decisionId` but no `kind`";
            return Err(Fault::new(1, message, Fix::EditOrRepair("add `kind: validation`".into())));
        }
        let rule = self.rule(id)?;
        let replaced = ["supersedes", "alsoSupersedes"].into_iter().flat_map(|key| self.list(key));
        let supersedes: Vec<_> = replaced.map(|id| DecisionId::new(id.trim())).collect();
        Ok(Record::Decision(if self.is_set("retires") {
            Decision { revision: Some(Revision::Retires(supersedes)), ..rule }
        } else {
            let revision = self.is_set("mendsScope").then_some(Revision::MendsScope);
            let own = self
                .is_set("ownPatterns")
                .then(|| (Decision::OWN_PATTERNS.to_owned(), "true".to_owned()));
            let (scope, patterns) = (self.scope()?, self.patterns()?);
            Decision {
                supersedes,
                revision,
                scope,
                patterns,
                details: own.into_iter().collect(),
                ..rule
            }
        }))
    }

    fn amendment(&mut self, id: DecisionId) -> Result<Record, Fault> {
        let amended = self.required("decisionId", "the id of the decision that it rewords")?;
        let revision = Some(Revision::Amends(DecisionId::new(amended.trim())));
        Ok(Record::Decision(Decision { revision, ..self.rule(id)? }))
    }

    fn rule(&mut self, id: DecisionId) -> Result<Decision, Fault> {
        let text = self.required("decision", "the rule, such as `decision: X, not Y`")?;
        let (status, by) = self.status_and_author();
        Ok(Decision {
            id,
            why: self.fields.text("why"),
            status,
            at: self.optional_date(),
            by_agent: self.is_set("agent")
                || by.as_ref().is_some_and(|by| by.contains("(captured)")),
            by,
            commits: self.fields.text("head").into_iter().collect(),
            ..Decision::new(Source::Ledger, "", text)
        })
    }

    fn validation(&mut self, id: DecisionId) -> Result<Record, Fault> {
        let decision = self.required("decisionId", "the id of the decision that was checked")?;
        let at =
            self.date(&self.required("at", "its time, such as `at: 2026-09-01T11:04:12Z`")?)?;
        let decision_source = match self.word("decisionSource") {
            None => Source::Ledger,
            Some(name) => Source::named(&name).unwrap_or_else(|| {
                let message = format!("no source is called `{}`", clipped(&name, 40));
                self.flaw("decisionSource", message, Fix::CorrectSource);
                Source::Ledger
            }),
        };
        Ok(Record::Validation(Validation {
            id,
            decision: DecisionId::new(decision.trim()),
            decision_source,
            scope: self.scope()?,
            matches: self.matches(),
            at,
            by: self.fields.text("by"),
            wrong: self.is_set("wrong"),
            note: self.fields.text("note"),
            source: Source::Ledger,
            head: self.fields.text("head"),
            location: None,
        }))
    }

    fn goal(&mut self, id: DecisionId) -> Result<Record, Fault> {
        let text = self.required("decision", "the goal, such as `decision: An invoicing API`")?;
        let ((status, by), at) = (self.status_and_author(), self.optional_date());
        Ok(Record::Goal(Goal { id, text, status, source: Source::Ledger, at, by }))
    }

    /// A union merge keeps both sides of a changed line. That is harmless while the copies agree,
    /// or differ only in who settled a proposal.
    fn check_repeats(&mut self) -> Result<(), Fault> {
        for key in KEYS {
            let mut values = self.fields.all(key);
            let Some(first) = values.next() else { continue };
            let others: Vec<_> = values.collect();
            if others.is_empty() {
                continue;
            }
            let agree = others.iter().all(|other| *other == first);
            let was_settled = matches!(key, "by" | "status")
                && self.fields.texts("by").any(|by| verdict_in(&by).is_some());
            let message = format!("this row has `{key}` twice, as a merge can leave it");
            if !agree && !was_settled {
                return Err(Fault::new(self.line_of(key), message, Fix::Repair));
            }
            self.flaw(key, message, Fix::Repair);
        }
        Ok(())
    }

    fn check_sizes(&self) -> Result<(), Fault> {
        let is_long = |key: &&str| self.fields.texts(key).any(|text| text.len() > MAX_TEXT_BYTES);
        let Some(key) =
            KEYS.into_iter().filter(|key| !matches!(*key, "scope" | "matches")).find(is_long)
        else {
            return Ok(());
        };
        let message = format!("`{key}` is past the limit of {} KiB", MAX_TEXT_BYTES >> 10);
        Err(Fault::new(self.line_of(key), message, "shorten it, and link to a document instead"))
    }

    /// The status and the author. `by` records a ratification, so no merge can undo one.
    fn status_and_author(&mut self) -> (Status, Option<String>) {
        let authors: Vec<String> = self.fields.texts("by").collect();
        let verdicts: Vec<Status> = authors.iter().filter_map(|by| verdict_in(by)).collect();
        let settled = authors.iter().find(|by| verdict_in(by).is_some());
        let by = settled.or(authors.first()).cloned();
        if verdicts.contains(&Status::Active) && verdicts.contains(&Status::Rejected) {
            self.flaws.clear();
            self.flaw("by", DISPUTED, Fix::Answer);
            return (Status::Proposed, by);
        }
        let status = match (self.word("status").as_deref(), verdicts.first()) {
            (None, _) => Status::Active,
            (Some("rejected"), _) => Status::Rejected,
            (Some("proposed"), None) => Status::Proposed,
            (Some("proposed"), Some(&verdict)) => {
                self.flaw("status", "a merge brought back `status: proposed`", Fix::Repair);
                verdict
            }
            (Some(other), _) => {
                let message =
                    format!("`status: {}` keeps this row from binding", clipped(other, 40));
                let fix = "delete the line to make it bind, or write `proposed` or `rejected`";
                self.flaw("status", message, fix);
                Status::Note
            }
        };
        (status, by)
    }

    fn scope(&self) -> Result<Scope, Fault> {
        let entries = self.list("scope");
        let too_many = (entries.len() > Scope::MAX_ENTRIES)
            .then(|| format!("the scope is past the limit of {} entries", Scope::MAX_ENTRIES));
        let bad_entry = |entry: &String| {
            let fault = Scope::fault_in(entry)?;
            Some(format!("cannot use the scope `{}`: {fault}", clipped(entry, 60)))
        };
        match too_many.or_else(|| entries.iter().find_map(bad_entry)) {
            Some(message) => {
                Err(Fault::new(self.line_of("scope"), message, "name folders instead"))
            }
            None => Ok(Scope::new(entries)),
        }
    }

    fn patterns(&self) -> Result<Vec<Pattern>, Fault> {
        let mut patterns = Vec::new();
        for (kind, key) in PatternKind::KEYS {
            // Unlike a path, a lone pattern is not split at its commas.
            let texts = match self.fields.all(key).next() {
                None => continue,
                Some(Value::List(items)) => items.clone(),
                Some(Value::Text(_)) => self.fields.text(key).into_iter().collect(),
            };
            let earlier = patterns.len();
            patterns.extend(texts.into_iter().map(|text| Pattern::new(kind, text)));
            let unchecked = if patterns.len() > Pattern::MAX_PER_DECISION { 0 } else { earlier };
            if let Some(fault) = Pattern::fault_among(&patterns[unchecked..]) {
                return Err(Fault::new(
                    self.line_of(key),
                    fault,
                    "correct the pattern, or remove it",
                ));
            }
        }
        Ok(patterns)
    }

    /// Each item is a path, a colon, and fingerprints with `+` between them.
    fn matches(&self) -> BTreeMap<RepoPath, Vec<u32>> {
        let item = |item: &String| {
            let (path, lines) = item.rsplit_once(':')?;
            let lines = lines.split('+').filter_map(|line| u32::from_str_radix(line, 16).ok());
            Some((RepoPath::new(path), lines.collect()))
        };
        self.list("matches").iter().filter_map(item).collect()
    }

    fn list(&self, key: &str) -> Vec<String> {
        match self.fields.all(key).next() {
            None => Vec::new(),
            Some(Value::List(items)) => {
                items.iter().filter(|item| !item.trim().is_empty()).cloned().collect()
            }
            Some(Value::Text(text)) => {
                text.lines().flat_map(Scope::split_list).map(str::to_owned).collect()
            }
        }
    }

    fn optional_date(&mut self) -> Option<Timestamp> {
        let date = self.date(&self.fields.text("at")?);
        date.map_err(|flaw| self.flaws.push(flaw)).ok()
    }

    fn date(&self, text: &str) -> Result<Timestamp, Fault> {
        timestamp(text.trim()).ok_or_else(|| {
            let message = format!("`{}` is no date that can be read", clipped(text, 40));
            Fault::new(self.line_of("at"), message, "write it as 2026-09-01T11:04:12Z")
        })
    }

    fn required(&self, key: &str, example: &str) -> Result<String, Fault> {
        self.fields.text(key).ok_or_else(|| {
            let fix = Fix::EditOrRepairMerge(format!("give it {example}"));
            Fault::new(1, format!("this row has no `{key}`"), fix)
        })
    }

    fn word(&self, key: &str) -> Option<String> {
        self.fields.text(key).map(|text| text.trim().to_lowercase())
    }

    fn is_set(&self, key: &str) -> bool {
        matches!(self.word(key).as_deref(), Some("true" | "yes" | "on"))
    }

    /// A short key is one slip away from too many other words.
    fn suspect_mistyped_keys(&mut self) {
        let fields = self.fields;
        for meant in KEYS.into_iter().filter(|key| key.len() > 4) {
            if let Some(typed) = fields.unknown.iter().find(|typed| is_slip_for(meant, typed))
                && fields.all(meant).next().is_none()
            {
                self.ignored(typed, typed, meant);
            }
        }
    }

    fn ignored(&mut self, key: &str, typed: &str, meant: &str) {
        self.flaw(key, format!("`{typed}` is ignored"), format!("write `{meant}`"));
    }

    fn flaw(&mut self, key: &str, message: impl Into<String>, fix: impl Into<Fix>) {
        self.flaws.push(Fault::new(self.line_of(key), message, fix));
    }

    fn line_of(&self, key: &str) -> usize {
        let lines = key_lines(self.text).filter(|(_, line)| line.key.eq_ignore_ascii_case(key));
        lines.last().map_or(1, |(index, _)| index + 1)
    }
}

fn is_slip_for(word: &str, typed: &str) -> bool {
    word.len().abs_diff(typed.len()) <= 1 && strsim::osa_distance(word, typed) == 1
}

/// What the latest `ratify` or `reject` wrote into `by`.
pub(crate) fn verdict_in(by: &str) -> Option<Status> {
    let (ratified, rejected) = (by.rfind(RATIFIED_BY), by.rfind(REJECTED_BY));
    ratified.or(rejected)?;
    Some(if ratified > rejected { Status::Active } else { Status::Rejected })
}
