//! Different records under one number.
//!
//! ADRs and the decision memory count up, so two clones give out the same number. The record that
//! is read first keeps it as its id, and a namesake goes by `DEC-007+its-title`.

use std::collections::{HashMap, HashSet};

use crate::cache::digest;
use crate::{Decision, DecisionId, Problem, ProblemKind, Source, text};

/// More records than this under one number are no accident of merging, and are not compared.
pub(super) const MAX_NAMESAKES: usize = 16;
const MAX_SLUG_BYTES: usize = 40;

/// The id as its record states it. Which namesake goes by it depends on the checkout, so whatever
/// is compared across checkouts or commits is compared by this.
pub(crate) fn stated_id(source: Source, id: &DecisionId) -> &str {
    let id = id.as_str();
    let untitled = id.rsplit_once('+').map_or(id, |(stated, _)| stated);
    match source {
        Source::DecisionMemory => untitled,
        Source::Adr => super::adr::id_in_stem(untitled).unwrap_or(untitled),
        _ => id,
    }
}

/// An id for a namesake that is not among `taken`, to which it is added.
pub(super) fn distinct_id(decision: &Decision, taken: &mut HashSet<DecisionId>) -> DecisionId {
    let stated = stated_id(decision.source, &decision.id);
    let titled = format!("{stated}+{}", text::slug(title(decision), MAX_SLUG_BYTES));
    let mut id = DecisionId::new(&titled);
    let mut count = taken.len();
    while !taken.insert(id.clone()) {
        count += 1;
        id = DecisionId::new(format!("{titled}-{count}"));
    }
    id
}

fn title(decision: &Decision) -> &str {
    decision.details.get("title").unwrap_or(&decision.text)
}

fn file(decision: &Decision) -> Option<&str> {
    Some(&decision.location.as_ref()?.file)
}

/// What stays the same when an entry of the decision memory is given another number.
pub(crate) fn fingerprint(decision: &Decision) -> Option<u128> {
    let is_dated_entry = decision.source == Source::DecisionMemory && decision.at.is_some();
    is_dated_entry.then(|| digest(&(&decision.text, decision.at)))
}

/// Whether two records with one number are versions of each other. A branch may reword an entry's
/// title or its rule, but one that differs in both is another decision.
fn are_versions(one: &Decision, other: &Decision) -> bool {
    fn rule(entry: &Decision) -> Option<&str> {
        entry.text.strip_prefix(title(entry)).filter(|rule| !rule.is_empty())
    }
    let shares_a_part =
        title(one) == title(other) || (rule(one).is_some() && rule(one) == rule(other));
    one.text == other.text
        || (one.source == Source::DecisionMemory && one.at == other.at && shares_a_part)
}

/// A record of another copy whose number is taken here.
pub(crate) struct Clash {
    /// What it goes by in its own copy.
    pub stated: DecisionId,
    /// What it goes by here.
    pub id: DecisionId,
}

impl Clash {
    /// For the person who will merge `origin`.
    pub fn problem(&self, source: Source, origin: &str) -> Problem {
        let Self { stated, id } = self;
        let cause = format!("{origin} has another record called {stated}, which goes by {id} here");
        Problem::new(source, ProblemKind::Duplicate, cause)
            .fix(format!("renumber this checkout's {stated}, with the links to it"))
    }
}

/// Makes the ids of one copy's records, and its links, fit those that are `known` from other
/// copies: a version of a known record takes its id, and a namesake gets a new one.
pub(crate) fn align(copy: &mut [Decision], known: &[Decision]) -> Vec<Clash> {
    let Some(source @ (Source::Adr | Source::DecisionMemory)) = copy.first().map(|one| one.source)
    else {
        return Vec::new();
    };
    let mut by_stated_id: HashMap<&str, Vec<&Decision>> = HashMap::new();
    let mut by_file = HashMap::new();
    let mut taken: HashSet<DecisionId> = copy.iter().map(|one| one.id.clone()).collect();
    for one in known.iter().filter(|one| one.source == source) {
        by_stated_id.entry(stated_id(source, &one.id)).or_default().push(one);
        by_file.extend(file(one).filter(|_| source == Source::Adr).map(|file| (file, one)));
        taken.insert(one.id.clone());
    }
    let (mut new_ids, mut clashes) = (HashMap::new(), Vec::new());
    for decision in &*copy {
        let id_collisions =
            by_stated_id.get(stated_id(source, &decision.id)).map_or(&[][..], Vec::as_slice);
        let id_collisions = || id_collisions.iter().take(MAX_NAMESAKES);
        let version = (file(decision).and_then(|file| by_file.get(file)))
            .or_else(|| id_collisions().find(|one| one.text == decision.text))
            .or_else(|| id_collisions().find(|one| are_versions(one, decision)));
        let id = match version {
            Some(version) => version.id.clone(),
            None if id_collisions().any(|one| one.id == decision.id) => {
                let id = distinct_id(decision, &mut taken);
                clashes.push(Clash { stated: decision.id.clone(), id: id.clone() });
                id
            }
            None => continue,
        };
        new_ids.insert(decision.id.clone(), id);
    }
    for decision in copy {
        for id in std::iter::once(&mut decision.id).chain(&mut decision.supersedes) {
            if let Some(new_id) = new_ids.get(id) {
                id.clone_from(new_id);
            }
        }
    }
    clashes
}
