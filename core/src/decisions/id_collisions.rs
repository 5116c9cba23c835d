//! Different records under one number.
//!
//! Where ids count up, two clones give out the same number. The record that
//! is read first keeps it as its id, and a namesake goes by `DEC-007+its-title`.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use crate::{Decision, DecisionId, Problem, ProblemKind, Source, text};

/// More records than this under one number are no accident of merging, and are not compared.
pub const MAX_ID_COLLISIONS: usize = 16;
const MAX_SLUG_BYTES: usize = 40;

/// An id for a namesake that is not among `taken`, to which it is added.
pub fn distinct_id(
    decision: &Decision,
    taken: &mut HashSet<DecisionId, impl BuildHasher>,
) -> DecisionId {
    let stated = decision.stated_id();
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
    let source = copy.first().map(|one| one.source);
    let Some(source) = source.filter(|source| source.format().has_sequential_ids()) else {
        return Vec::new();
    };
    let format = source.format();
    let mut by_stated_id: HashMap<&str, Vec<&Decision>> = HashMap::new();
    let mut by_file = HashMap::new();
    let mut taken: HashSet<DecisionId> = copy.iter().map(|one| one.id.clone()).collect();
    for one in known.iter().filter(|one| one.source == source) {
        by_stated_id.entry(one.stated_id()).or_default().push(one);
        if format.has_a_file_per_record() {
            by_file.extend(file(one).map(|file| (file, one)));
        }
        taken.insert(one.id.clone());
    }
    let (mut new_ids, mut clashes) = (HashMap::new(), Vec::new());
    for decision in &*copy {
        let id_collisions = by_stated_id.get(decision.stated_id()).map_or(&[][..], Vec::as_slice);
        let id_collisions = || id_collisions.iter().take(MAX_ID_COLLISIONS);
        let version = (file(decision).and_then(|file| by_file.get(file)))
            .or_else(|| id_collisions().find(|one| one.text == decision.text))
            .or_else(|| id_collisions().find(|one| format.are_versions(one, decision)));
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
