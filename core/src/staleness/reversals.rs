//! The reversals in a decision set, and the files that each reaches.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};

use jiff::Timestamp;

use crate::{Decision, DecisionId, DecisionSet, RepoPath, Source, Status, Validation};

/// A reversal's position among [`Reversals`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ReversalId(usize);

/// A validation's position in its decision set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ValidationId(usize);

impl ValidationId {
    pub fn number(all: &[Validation]) -> impl Iterator<Item = (Self, &Validation)> {
        (0..).map(Self).zip(all)
    }

    pub fn of(self, all: &[Validation]) -> &Validation {
        &all[self.0]
    }
}

/// The reversals that reach any file and end in a decision that is in force.
pub(super) struct Reversals<'a>(Vec<Reversal<'a>>);

impl<'a> Index<ReversalId> for Reversals<'a> {
    type Output = Reversal<'a>;

    fn index(&self, id: ReversalId) -> &Reversal<'a> {
        &self.0[id.0]
    }
}

impl IndexMut<ReversalId> for Reversals<'_> {
    fn index_mut(&mut self, id: ReversalId) -> &mut Self::Output {
        &mut self.0[id.0]
    }
}

/// A binding decision that replaces others.
pub(super) struct Reversal<'a> {
    pub new: &'a Decision,
    pub old: Vec<&'a Decision>,
    /// `new`, then all that has replaced it since.
    pub line: Vec<&'a Decision>,
    /// When it was made. `None` until a commit dates a record that has no exact date of its own.
    pub made: Option<Timestamp>,
    /// Whether its date is a commit's author date, rather than one that forewarn wrote down.
    pub is_dated_by_its_commit: bool,
    /// The validations that name its line or what it replaced, in the order written.
    named_by: Vec<(ValidationId, &'a Validation)>,
    /// The detours that it is a step of.
    pub detours: Vec<Detour<'a>>,
}

/// A run of reversals that ends on the rule it left, as JWT, cookies, JWT does.
#[derive(Clone, Copy)]
pub(super) struct Detour<'a> {
    /// The reversal that began it.
    pub first: ReversalId,
    /// The rule as it stood before, and after.
    left: &'a Decision,
    restored: &'a Decision,
}

impl Detour<'_> {
    /// Whether a file with these names comes out under no rule that is new to it.
    pub fn changes_nothing_for(&self, names: &[&RepoPath]) -> bool {
        let covers = |rule: &Decision| names.iter().any(|name| rule.scope.covers(name));
        covers(self.left) || !covers(self.restored)
    }
}

/// How a reversal reaches a file.
pub(super) struct Reach<'a> {
    /// The replaced decision that governed it.
    pub was: &'a Decision,
    pub former_path: Option<RepoPath>,
}

impl<'a> Reversals<'a> {
    pub fn all_in(decision_set: &'a DecisionSet) -> Self {
        let mut naming: HashMap<(Source, &str), Vec<_>> = HashMap::new();
        for (position, validation) in ValidationId::number(&decision_set.validations) {
            let (source, id) = (validation.decision_source.id_space(), &validation.decision);
            // It may have been written while its record shared a number with another.
            let named = decision_set.get(source, id).map_or(id.stated_in(source), |_| id.as_str());
            naming.entry((source, named)).or_default().push((position, validation));
        }
        let reversal = |new: &'a Decision| {
            let (old, line): (Vec<_>, _) =
                (decision_set.replaced_by(new).collect(), decision_set.supersession_chain(new));
            let names = old.iter().chain(&line).copied().flat_map(names_of);
            let mut named_by: Vec<_> =
                names.filter_map(|name| naming.get(&name)).flatten().copied().collect();
            named_by.sort_by_key(|(id, _)| *id);
            let made = if new.source.format().has_exact_dates() { new.at } else { None };
            let is_dated_by_its_commit = made.is_none() || new.source == Source::Trailers;
            Reversal { new, old, line, made, is_dated_by_its_commit, named_by, detours: Vec::new() }
        };
        let replacing = decision_set.decisions.iter().filter(|one| {
            !one.supersedes.is_empty() && one.status.has_bound() && one.revision.is_none()
        });
        let mut all: Vec<_> = replacing.map(reversal).collect();
        all.retain(|one| {
            !one.old.is_empty() && one.heads().next().is_some() && one.roots().next().is_some()
        });
        mark_detours(&mut all);
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> Vec<ReversalId> {
        (0..self.0.len()).map(ReversalId).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ReversalId, &Reversal<'a>)> {
        (0..).map(ReversalId).zip(&self.0)
    }
}

impl<'a> Reversal<'a> {
    /// The decisions in force that its line ends in: one, unless people reversed it differently.
    /// One with patterns does not count, since it judges by those.
    pub fn heads(&self) -> impl Iterator<Item = &'a Decision> {
        self.line
            .iter()
            .copied()
            .filter(|one| one.status == Status::Active && one.patterns.is_empty())
    }

    /// When it was made, in seconds. No commit is after a reversal that has no date yet.
    pub fn second(&self) -> i64 {
        self.made.map_or(i64::MAX, Timestamp::as_second)
    }

    /// Paths that every file under it lies within, or once did.
    pub fn roots(&self) -> impl Iterator<Item = &'a str> {
        self.old.iter().copied().chain([self.new]).flat_map(|one| one.scope.roots())
    }

    /// The replaced decision whose text it repeats, if it only changes the scope.
    pub fn rescoped(&self) -> Option<&'a Decision> {
        let repeats = |old: &&Decision| old.says_the_same_as(self.new);
        self.old.first().copied().filter(|_| self.old.iter().all(repeats))
    }

    /// Those that could be validations of it, once it has a date.
    pub fn candidate_validations(&self) -> impl Iterator<Item = (ValidationId, &'a Validation)> {
        self.named_by.iter().copied()
    }

    /// Those of its validations that name an earlier reversal, and may be meant for that alone.
    pub fn doubtful_validations(&self) -> impl Iterator<Item = ValidationId> {
        let names_a_reversal = |validation: &Validation| {
            self.old.iter().any(|old| old.id == validation.decision && !old.supersedes.is_empty())
        };
        let doubtful = self.validations().filter(move |(_, one)| {
            self.new.source == Source::Ledger
                && one.source == Source::Ledger
                && names_a_reversal(one)
        });
        doubtful.map(|(position, _)| position)
    }

    pub fn disown_validations(&mut self, ids: &HashSet<ValidationId>) {
        self.named_by.retain(|(id, _)| !ids.contains(id));
    }

    /// The validations of this reversal.
    pub fn validations(&self) -> impl Iterator<Item = (ValidationId, &'a Validation)> {
        self.candidate_validations().filter(|(_, validation)| self.is_meant_by(validation))
    }

    /// The validation `id`, if it is one of those.
    pub fn validation(&self, id: ValidationId) -> Option<(ValidationId, &'a Validation)> {
        let position = self.named_by.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        Some(self.named_by[position]).filter(|(_, validation)| self.is_meant_by(validation))
    }

    /// One that names only the replaced decision is about an earlier reversal, unless it is newer.
    fn is_meant_by(&self, validation: &Validation) -> bool {
        let named = validation.decision.stated_in(validation.decision_source);
        validation.at.as_second() >= self.second()
            || self.line.iter().any(|one| one.stated_id() == named)
    }

    /// Whether `name`, from an `Honors:` trailer, is of a decision in its line.
    pub fn is_honored_by(&self, name: &str) -> bool {
        let id = name.strip_prefix(self.new.source.name()).and_then(|rest| rest.strip_prefix(':'));
        let mut names = self.line.iter().copied().flat_map(names_of);
        let id = id.unwrap_or(name);
        names.any(|(_, known)| known == id || Some(known) == id.strip_suffix('.'))
    }

    /// `former` holds the file's earlier names, each with the date when it lost it.
    pub fn reach(&self, path: &RepoPath, former: &[(RepoPath, i64)]) -> Option<Reach<'a>> {
        let name_in = |decision: &Decision, since: i64| {
            let held = former.iter().filter(|(_, until)| *until >= since).map(|(name, _)| name);
            [path].into_iter().chain(held).find(|name| decision.scope.covers(name)).cloned()
        };
        let reach =
            |was, name: RepoPath| Reach { was, former_path: (name != *path).then_some(name) };
        let (kept, changed): (Vec<&Decision>, Vec<_>) =
            self.old.iter().partition(|old| old.says_the_same_as(self.new));
        if let Some(found) =
            changed.iter().find_map(|old| Some(reach(*old, name_in(old, self.second())?)))
        {
            return Some(found);
        }
        // A file that was under the same rule, by whatever name, has nothing new to learn.
        let name = name_in(self.new, self.second())?;
        // Nor has one that was taken in by mistake, and left out again.
        self.heads().find_map(|head| name_in(head, self.second()))?;
        let was_under = |old: &&Decision| {
            let former = name_in(old, old.at.map_or(i64::MIN, Timestamp::as_second));
            former.is_some_and(|former| old.scope.has_symbols_of(&former, &self.new.scope, &name))
        };
        (!kept.iter().any(was_under))
            .then(|| reach(changed.first().copied().unwrap_or(self.old[0]), name))
    }
}

fn name(decision: &Decision) -> (Source, &DecisionId) {
    (decision.source.id_space(), &decision.id)
}

/// Its id, and for a namesake also the number that it went by in its own checkout.
fn names_of(decision: &Decision) -> impl Iterator<Item = (Source, &str)> {
    let (source, id) = name(decision);
    let stated = Some(decision.stated_id()).filter(|stated| *stated != id.as_str());
    std::iter::once(id.as_str()).chain(stated).map(move |name| (source, name))
}

/// Where a rule went from A to B and on to A's text again, ties each step to the first.
fn mark_detours<'a>(all: &mut [Reversal<'a>]) {
    let numbers: HashMap<_, usize> = all.iter().map(|one| name(one.new)).zip(0..).collect();
    let number_of = |decision: &Decision| numbers.get(&name(decision)).copied();
    let mut steps = Vec::new();
    for (first, start) in all.iter().enumerate().filter(|(_, one)| one.rescoped().is_none()) {
        let left_for = |end: &&'a Decision| {
            Some((name(end), *start.old.iter().find(|old| old.says_the_same_as(end))?))
        };
        let ends: HashMap<_, _> = start.line[1..].iter().filter_map(left_for).collect();
        let way_back = |number: usize| {
            let step = &all[number];
            let repeats = |end| step.rescoped().is_some_and(|same| same.says_the_same_as(end));
            let mut onward = step.line.iter().copied().filter(|end| !repeats(end));
            onward.find_map(|end| {
                Some((
                    number,
                    Detour { first: ReversalId(first), left: ends.get(&name(end))?, restored: end },
                ))
            })
        };
        if !ends.is_empty() {
            steps.extend(start.line.iter().filter_map(|one| number_of(one)).filter_map(way_back));
        }
    }
    // Settling a fork keeps one side's text, which makes the other side a detour too.
    for (end, settling) in all.iter().enumerate().filter(|(_, one)| one.rescoped().is_none()) {
        let is_kept = |old: &&Decision| old.says_the_same_as(settling.new);
        let Some(left) = settling.old.iter().copied().find(is_kept) else { continue };
        for first in
            settling.old.iter().filter(|old| !is_kept(old)).filter_map(|old| number_of(old))
        {
            let detour = Detour { first: ReversalId(first), left, restored: settling.new };
            steps.extend([(first, detour), (end, detour)]);
        }
    }
    for (step, detour) in steps {
        all[step].detours.push(detour);
    }
}
