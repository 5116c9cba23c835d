//! A record, with all that its trailers say.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::TrailerCommit;
use super::{Key, Kind, Outcome};
use crate::git::{ObjectId, Repo};
use crate::{Decision, Location, Problem, ProblemKind, Source, Status};

/// A record that a commit opened.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Commitment {
    /// What it has in common with the records of other sources. Its id is the slug.
    #[serde(flatten)]
    pub decision: Decision,
    /// Its type, unless that is missing or unknown.
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    /// The commit that opened it.
    pub commit: ObjectId,
    /// Why it is only a note.
    pub demoted: Option<String>,
    /// The paths or commits that it produced.
    pub caused: Vec<String>,
    /// What will be seen if it is right.
    pub predicts: Option<String>,
    /// What would disprove it.
    pub invalidated_by: Option<String>,
    /// The options that were left untried.
    pub alternatives: Vec<String>,
    /// What backs it.
    pub evidence: Option<String>,
    /// The newest verdict on it. Null while there is a contradiction.
    pub outcome: Option<Outcome>,
    /// The commit that gave that verdict.
    pub verdict: Option<Event>,
    /// Whether one commit confirmed it and another refuted it, and no later one has settled that.
    pub contradiction: bool,
    /// Whether it is in force although a commit challenges it.
    pub contested: bool,
    /// The commits that name it, oldest first.
    pub events: Vec<Event>,
}

/// A commit that names a record.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Event {
    /// `Honors`, `Challenges`, `Supersedes` or `Resolves`.
    pub relation: Key,
    /// The commit.
    pub commit: ObjectId,
    /// Its author date.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// Its author.
    pub by: String,
    /// Its subject.
    pub subject: String,
    /// The verdict that it gives.
    pub outcome: Option<Outcome>,
    /// What backs that.
    pub evidence: Option<String>,
}

impl Event {
    pub(crate) fn new(entry: &TrailerCommit, relation: Key, slug: &str) -> Self {
        let outcome = entry.message.outcome_of(slug).filter(|_| relation == Key::Resolves);
        Self {
            relation,
            commit: entry.commit,
            at: entry.at,
            by: entry.by.clone(),
            subject: entry.message.subject.clone(),
            outcome: outcome.and_then(Outcome::named),
            evidence: entry.message.prose(Key::Evidence),
        }
    }

    /// Whether the record stopped governing here.
    pub fn ends_it(&self) -> bool {
        matches!(self.relation, Key::Resolves | Key::Supersedes)
    }
}

impl Commitment {
    pub(crate) fn opened_by(entry: &TrailerCommit, slug: &str) -> Self {
        let message = &entry.message;
        let claim = message.prose(Key::Claim).unwrap_or_else(|| message.subject.clone());
        let decision = Decision {
            why: message.prose(Key::Why),
            scope: message.scope(),
            status: if entry.shortfall.is_some() { Status::Note } else { Status::Active },
            at: Some(entry.at),
            by: Some(entry.by.clone()),
            location: Some(Location { file: entry.commit.short(), line: None }),
            commits: vec![entry.commit.to_string()],
            ..Decision::new(Source::Trailers, slug, claim)
        };
        Self {
            decision,
            kind: message.kind(),
            commit: entry.commit,
            demoted: entry.shortfall.clone(),
            caused: message.paths(Key::Caused).map(str::to_owned).collect(),
            predicts: message.prose(Key::Predicts),
            invalidated_by: message.prose(Key::InvalidatedBy),
            alternatives: message.alternatives().map(str::to_owned).collect(),
            evidence: message.prose(Key::Evidence),
            outcome: None,
            verdict: None,
            contradiction: false,
            contested: false,
            events: Vec::new(),
        }
    }

    /// Its slug.
    pub fn slug(&self) -> &str {
        self.decision.id.as_str()
    }

    /// Whether it is in force.
    pub fn is_active(&self) -> bool {
        self.decision.status == Status::Active
    }

    /// Whether it is a hypothesis that passed the bar.
    pub fn is_hypothesis(&self) -> bool {
        self.kind == Some(Kind::Hypothesis) && self.demoted.is_none()
    }

    /// Its verdict, or "contradiction".
    pub fn outcome_word(&self) -> Option<&'static str> {
        if self.contradiction { Some("contradiction") } else { self.outcome.map(Outcome::name) }
    }

    /// Withdraws the verdict if branches gave opposite ones. Only a verdict that descends from
    /// another replaces it, whatever their dates.
    pub(super) fn find_contradiction(&mut self, repo: &Repo) -> crate::Result<Option<Problem>> {
        let has = |outcome| self.events.iter().any(|one| one.outcome == Some(outcome));
        if !(has(Outcome::Confirmed) && has(Outcome::Refuted)) {
            return Ok(None);
        }
        let mut standing: Vec<&Event> = Vec::new();
        'events: for event in self.events.iter().rev().filter(|one| one.outcome.is_some()) {
            for later in &standing {
                if repo.is_ancestor(event.commit, later.commit)? {
                    continue 'events;
                }
            }
            standing.push(event);
        }
        let by = |outcome| {
            Some(standing.iter().find(|one| one.outcome == Some(outcome))?.commit.short())
        };
        let (Some(confirmed), Some(refuted), slug) =
            (by(Outcome::Confirmed), by(Outcome::Refuted), self.slug())
        else {
            return Ok(None);
        };
        let cause =
            format!("contradiction: {slug} is confirmed by {confirmed} and refuted by {refuted}");
        let fix = format!(
            "settle it in a commit that has both, with `Resolves: {slug}` and an `Outcome`"
        );
        (self.outcome, self.verdict, self.contradiction) = (None, None, true);
        Ok(Some(Problem::new(Source::Trailers, ProblemKind::Fork, cause).fix(fix)))
    }

    /// The fields that other formats lack, by name.
    pub fn details(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let list = |items: &[String], comma| (!items.is_empty()).then(|| items.join(comma));
        let verdict_evidence = self.verdict.as_ref().and_then(|verdict| verdict.evidence.as_ref());
        let challenge = self.events.iter().rfind(|event| event.relation == Key::Challenges);
        let fields = [
            ("type", self.kind.map(|kind| kind.to_string())),
            ("demoted", self.demoted.clone()),
            ("caused", list(&self.caused, ", ")),
            ("predicts", self.predicts.clone()),
            ("invalidated by", self.invalidated_by.clone()),
            ("alternatives", list(&self.alternatives, " | ")),
            ("outcome", self.outcome_word().map(str::to_owned)),
            ("evidence", verdict_evidence.or(self.evidence.as_ref()).cloned()),
            ("contested by", challenge.filter(|_| self.contested).map(|one| one.commit.short())),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}
