//! The gate: a commit that changes governed files says how it stands to their records, in trailers
//! that will do what they seem to.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Commitment, Key, Trail};
use crate::git::ObjectId;
use crate::trailers::bar;
use crate::trailers::entry::TrailerCommit;
use crate::trailers::message::{Message, is_slug};
use crate::{
    Checkout, Decision, DecisionId, DecisionSet, Error, Fix, Problem, RepoPath, Result, Source,
    text,
};

const SCISSORS: &str = " ------------------------ >8 ------------------------";
/// Keys of other conventions that look like a slip for one of ours.
const LOOK_ALIKES: [&str; 6] = ["cause", "causes", "resolve", "resolved", "score", "types"];

/// Something that the gate holds against a commit.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// The commit, unless it is still being made.
    pub commit: Option<ObjectId>,
    /// What sort of finding it is.
    pub kind: FindingKind,
    /// The record concerned.
    pub slug: Option<String>,
    /// The changed paths that the record governs.
    pub paths: Vec<RepoPath>,
    /// The cause.
    pub message: String,
    /// The next step.
    #[schemars(with = "String")]
    pub fix: Fix,
}

/// The sorts of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FindingKind {
    /// The commit changes governed files and does not name their record.
    Undeclared,
    /// The record that it opens is below the bar.
    Demoted,
    /// A trailer names no record.
    Unknown,
    /// A trailer does not do what it seems to.
    Mistyped,
}

impl Finding {
    fn mistyped(message: String, fix: impl Into<Fix>) -> Self {
        let kind = FindingKind::Mistyped;
        Self { commit: None, kind, slug: None, paths: Vec::new(), message, fix: fix.into() }
    }
}

impl From<Problem> for Finding {
    fn from(problem: Problem) -> Self {
        Self::mistyped(problem.message, problem.fix.unwrap_or_else(|| "".into()))
    }
}

impl Checkout {
    /// Applies the gate to each commit of `range` (`A..B`, or one commit), skipping merges. Each is
    /// held to the records of its own ancestors.
    pub fn gate_range(&self, range: &str) -> Result<Vec<Finding>> {
        let (repo, decision_set) = (self.repo(), self.readable_decision_set()?);
        if repo.is_shallow() {
            return Err(Error::Shallow);
        }
        let (mut before, mut behind, mut findings) = (Trail::default(), None, Vec::new());
        for id in repo.commits_in(range)? {
            let commit = repo.raw_commit(id)?;
            let parent = commit.parents.first().copied();
            if parent != behind {
                before = self.trail_behind(parent.map(|parent| (parent, None)).as_slice())?;
                behind = parent;
            }
            let entry = TrailerCommit::of(repo, &commit)?
                .unwrap_or_else(|| TrailerCommit::unjudged(&commit));
            if !entry.message.bears_on_records() {
                behind = Some(id);
            }
            let is_governed = before.active().next().is_some();
            let changed = if is_governed { repo.changed(parent, id)? } else { Vec::new() };
            let found = Gate { before: &before, decision_set, entry: &entry }.findings(&changed);
            findings.extend(found.into_iter().map(|one| Finding { commit: Some(id), ..one }));
        }
        Ok(findings)
    }

    /// Applies the gate to what is staged and to the message file that git gives a hook.
    pub fn gate_message_file(&self, bytes: &[u8]) -> Result<Vec<Finding>> {
        let repo = self.repo();
        let declared = repo.config("i18n.commitEncoding").unwrap_or_default();
        let encoding = encoding_rs::Encoding::for_label(declared.as_bytes());
        let (text, _, is_garbled) = encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
        let mark = repo.config("core.commentString").or_else(|| repo.config("core.commentChar"));
        let mark = mark.filter(|mark| !mark.is_empty() && mark != "auto");
        let message = Message::parse(&without_comments(&text, mark.as_deref().unwrap_or("#")));
        let parent = match self.amended(&message)? {
            Some(parents) => parents.first().copied(),
            None => self.tip(),
        };
        self.gate_staged(message, parent, is_garbled)
    }

    pub(super) fn gate_staged(
        &self,
        message: Message,
        parent: Option<ObjectId>,
        is_garbled: bool,
    ) -> Result<Vec<Finding>> {
        let repo = self.repo();
        let staged = repo.staged_against(parent)?;
        let entry = TrailerCommit {
            commit: repo.unborn_commit(),
            rank: i64::MAX,
            at: self.environment().now(),
            by: String::new(),
            shortfall: bar::shortfall(repo, &message, parent.as_slice(), || Ok(staged.clone()))?,
            message,
            is_garbled,
        };
        let merged = repo.resolve("MERGE_HEAD").ok();
        let own = parent.into_iter().chain(merged).map(|tip| (tip, None));
        // In a rebase, the default branch may still hold the commit that is being reworded.
        let is_amended = parent != self.tip();
        let default =
            self.joined_tips().into_iter().filter(|(_, origin)| origin.is_some() && !is_amended);
        let tips: Vec<_> = own.chain(default).collect();
        let gate = Gate {
            before: &self.trail_behind(&tips)?,
            decision_set: self.readable_decision_set()?,
            entry: &entry,
        };
        let is_whole = !repo.is_shallow();
        let mut findings = gate.findings(if merged.is_some() { &[] } else { &staged });
        findings.retain(|one| is_whole || one.kind != FindingKind::Unknown);
        Ok(findings)
    }

    /// HEAD's parents, if `message` rewords a HEAD that bears on the records. git tells a hook
    /// nothing of `--amend`, but it does pass on the author date that the commit keeps.
    fn amended(&self, message: &Message) -> Result<Option<Vec<ObjectId>>> {
        let Some(head) = self.tip() else { return Ok(None) };
        let head = self.repo().raw_commit(head)?;
        let Some(TrailerCommit { message: old, at, .. }) = TrailerCommit::bearing(&head) else {
            return Ok(None);
        };
        let date = self.environment().var("GIT_AUTHOR_DATE").unwrap_or_default();
        let keeps_date = date.starts_with(&format!("@{} ", at.as_second()));
        let keeps_slug = old.opener().is_some() && old.opener() == message.opener();
        Ok((keeps_date && (keeps_slug || old.subject == message.subject)).then_some(head.parents))
    }
}

fn without_comments(text: &str, mark: &str) -> String {
    let above_scissors = text.lines().take_while(|line| line.strip_prefix(mark) != Some(SCISSORS));
    above_scissors.filter(|line| !line.starts_with(mark)).collect::<Vec<_>>().join("\n")
}

/// The candidate that `word` is most likely a slip for.
fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (word, slips) = (word.to_lowercase(), (word.len() / 4).min(2));
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_lowercase());
    let alike = candidates.filter(|candidate| candidate.len().abs_diff(word.len()) <= slips);
    let (distance, best) = alike.map(|candidate| (distance(candidate), candidate)).min()?;
    (distance <= slips).then_some(best)
}

/// One commit and what it is held to.
struct Gate<'a> {
    before: &'a Trail,
    decision_set: &'a DecisionSet,
    entry: &'a TrailerCommit,
}

impl Gate<'_> {
    fn findings(&self, changed: &[RepoPath]) -> Vec<Finding> {
        let mut findings: Vec<_> = self.entry.faults().into_iter().map(Finding::from).collect();
        findings.extend(self.stray_lines());
        findings.extend(self.failed_opener());
        findings.extend(Key::RELATIONS.into_iter().flat_map(|key| self.bad_references(key)));
        findings.extend(self.before.active().filter_map(|record| self.undeclared(record, changed)));
        findings
    }

    fn undeclared(&self, record: &Commitment, changed: &[RepoPath]) -> Option<Finding> {
        let (slug, message) = (record.slug(), &self.entry.message);
        let governed = changed.iter().filter(|path| record.decision.scope.covers(path));
        let paths: Vec<_> = governed.cloned().collect();
        let names_it = |key| message.slugs(key).any(|named| named == slug);
        let reopens_it = || message.opener().is_some_and(|(_, opened)| opened == slug);
        if paths.is_empty() || Key::RELATIONS.into_iter().any(names_it) || reopens_it() {
            return None;
        }
        Some(Finding {
            commit: None,
            kind: FindingKind::Undeclared,
            slug: Some(slug.to_owned()),
            paths,
            message: text::clipped(&record.decision.text, 200).into_owned(),
            fix: format!("add `Honors: {slug}`, or `Challenges: {slug}` to go against it").into(),
        })
    }

    fn failed_opener(&self) -> Option<Finding> {
        let (_, slug) = self.entry.message.opener()?;
        if let Some(holder) = self.before.get(slug).filter(|holder| holder.demoted.is_none()) {
            let opened = Commitment::opened_by(self.entry, slug);
            let is_picked = holder.decision.says_the_same_as(&opened.decision)
                && holder.decision.origin.is_some();
            return (!is_picked).then(|| self.entry.duplicate_of(holder).into());
        }
        let cause = format!("{slug} is only a note: {}", self.entry.shortfall.as_ref()?);
        let fix = "supply that, or leave the record out and keep `Why:`";
        let (kind, slug) = (FindingKind::Demoted, Some(slug.to_owned()));
        Some(Finding { kind, slug, ..Finding::mistyped(cause, fix) })
    }

    fn bad_references(&self, relation: Key) -> impl Iterator<Item = Finding> {
        self.entry.message.slugs(relation).filter_map(move |slug| {
            let opens_it = self.entry.message.opener().is_some_and(|(_, opened)| opened == slug);
            if opens_it || self.before.get(slug).is_some() {
                let lacks_verdict = self.entry.missing_outcome(slug);
                return lacks_verdict.filter(|_| relation == Key::Resolves).map(Finding::from);
            }
            let id = DecisionId::new(slug);
            let mut named = self
                .decision_set
                .sources
                .iter()
                .copied()
                .filter_map(|source| self.decision_set.get(source, &id));
            match named.find(|one| one.source != Source::Private) {
                None => self.unknown(relation, slug),
                Some(Decision { source: Source::Trailers, .. }) => None,
                Some(_) if matches!(relation, Key::Honors | Key::Challenges) => None,
                Some(Decision { source, .. }) => Some(Finding::mistyped(
                    format!("`{relation}: {slug}` cannot end a record of the {source} source"),
                    Fix::ReverseAtSource,
                )),
            }
        })
    }

    fn unknown(&self, relation: Key, slug: &str) -> Option<Finding> {
        let mut finding = Finding::from(self.entry.dangling(relation, slug)?);
        if let Some(meant) = nearest(slug, super::shared_ids(self.decision_set)) {
            finding.fix = format!("did you mean `{relation}: {meant}`?").into();
        }
        Some(Finding { kind: FindingKind::Unknown, slug: Some(slug.to_owned()), ..finding })
    }

    /// Lines that were meant as our trailers and are not.
    fn stray_lines(&self) -> Vec<Finding> {
        let message = &self.entry.message;
        let misspelt = message.foreign.iter().filter_map(|(name, value)| {
            let meant = Key::named(nearest(name, Key::NAMES.iter().copied())?)?;
            let fits = name[..1].eq_ignore_ascii_case(&meant.name()[..1])
                && (!meant.opens() || is_slug(value));
            let is_missed = message.opener().is_some() && !message.has(meant);
            let is_foreign = LOOK_ALIKES.contains(&name.to_lowercase().as_str()) && !is_missed;
            let cause = format!("`{name}:` is no known trailer");
            (fits && !is_foreign)
                .then(|| Finding::mistyped(cause, format!("did you mean `{meant}:`?")))
        });
        let buried = message.buried.iter().filter(|(key, _)| !key.opens()).map(|(key, slugs)| {
            let cause =
                format!("`{key}: {slugs}` does not count, since it is not among the trailers");
            Finding::mistyped(cause, "put it, unindented, in the last paragraph")
        });
        let is_opener_missing = message.openers().next().is_none()
            && [Key::Predicts, Key::InvalidatedBy, Key::Caused]
                .into_iter()
                .any(|key| message.has(key));
        let unopened = is_opener_missing.then(|| {
            let cause = "the trailers describe a record, but none opens it".to_owned();
            Finding::mistyped(cause, "add `Commitment: SLUG`")
        });
        misspelt.chain(buried).chain(unopened).collect()
    }
}
