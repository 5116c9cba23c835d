//! Which entries the links name, also where a merge has left two entries with one number.

use std::collections::{BTreeSet, HashMap, HashSet};

use forewarn_core::format::MAX_ID_COLLISIONS;
use forewarn_core::{Decision, Problem, ProblemKind, Status};

use super::{MemoryEntry, number_of, problem};
use crate::markdown::links::{Link, Side};

/// Puts each supersession, whichever side states it, on the newer decision.
pub(super) fn resolve(
    entries: &[MemoryEntry<'_>],
    decisions: &mut [Decision],
    problems: &mut Vec<Problem>,
) {
    let links: Vec<Vec<Link>> = entries.iter().map(MemoryEntry::links).collect();
    let index = Index::of(entries, &links);
    let mut pairs = BTreeSet::new();
    for (this, links) in links.iter().enumerate() {
        let mut reported = HashSet::new();
        for link in links {
            match (index.meant_by(link, this, decisions), link.side) {
                (Ok(old), Side::New) => drop(pairs.insert((this, old))),
                (Ok(new), Side::Old) => drop(pairs.insert((new, this))),
                (Err(fault), side) => {
                    let decision = &mut decisions[this];
                    if side == Side::Old && decision.status == Status::Active {
                        decision.status = Status::Superseded;
                    }
                    if reported.insert(&link.name) {
                        let (id, verb, name) = (&decision.id, side.verb(), &link.name);
                        let cause = format!("{id} {verb} {name}, which {fault}");
                        let dangling = problem(ProblemKind::Dangling, link.line, cause);
                        problems.push(dangling.fix("correct the id"));
                    }
                }
            }
        }
    }
    for (new, old) in pairs {
        let old = decisions[old].id.clone();
        decisions[new].supersedes.push(old);
    }
}

/// Entries are known by their position.
struct Index<'a> {
    entries: &'a [MemoryEntry<'a>],
    by_number: HashMap<u32, Vec<usize>>,
    /// Who says, and as which side, that it is linked to which number.
    claims: HashSet<(usize, Side, u32)>,
}

impl<'a> Index<'a> {
    fn of(entries: &'a [MemoryEntry<'a>], links: &[Vec<Link>]) -> Self {
        let mut index = Self { entries, by_number: HashMap::new(), claims: HashSet::new() };
        for (position, (entry, links)) in entries.iter().zip(links).enumerate() {
            index.by_number.entry(entry.number).or_default().push(position);
            let claim = |link: &Link| Some((position, link.side, number_of(&link.name)?));
            index.claims.extend(links.iter().filter_map(claim));
        }
        index
    }

    /// Of several entries with the number, the one that links back is meant. If several do, it is
    /// the one with the same scope. A guess could flag the wrong files, so none is made.
    fn meant_by(
        &self,
        link: &Link,
        from: usize,
        decisions: &[Decision],
    ) -> Result<usize, &'static str> {
        let named = number_of(&link.name).and_then(|number| self.by_number.get(&number));
        let mut fitting = match named.ok_or("is no entry")?[..] {
            [only] => return Ok(only),
            ref several if several.len() <= MAX_ID_COLLISIONS => several.to_vec(),
            _ => Vec::new(),
        };
        let (side, number) = (link.side.other(), self.entries[from].number);
        fitting.retain(|&other| self.claims.contains(&(other, side, number)));
        if fitting.len() > 1 {
            fitting.retain(|&other| decisions[other].scope == decisions[from].scope);
        }
        if let [only] = fitting[..] { Ok(only) } else { Err("fits several entries") }
    }
}
