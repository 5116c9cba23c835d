//! Judging files by what they say, under decisions that have patterns. History plays no part.

mod matcher;
mod migration;
mod ratchet;
mod records;
mod rule;
mod scan;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub use migration::{Migration, Remainder};
pub(crate) use ratchet::Departed;
pub use rule::Rule;
pub(crate) use rule::{Hit, as_text, risen};

use super::{Cited, Flag, Report, Reversed, Selection, Verdict};
use crate::cache::CacheKind;
use crate::git::ObjectId;
use crate::symbols::Extent;
use crate::{Checkout, Decision, DecisionSet, Pattern, RepoPath, Result, Scope, Status, files};
use rule::beyond;
use scan::Scan;

const IN_USE: CacheKind = CacheKind { name: "patterned", slots: 16 };

/// The rules of a decision set, with what exempts a line from them.
pub(crate) struct Rules<'a> {
    checkout: &'a Checkout,
    pub all: Vec<Rule>,
    /// One for each of `all`.
    rule_records: Vec<RuleRecords<'a>>,
    /// The files that hold records, which quote what they forbid.
    records: HashSet<&'a str>,
}

struct RuleRecords<'a> {
    now: &'a Decision,
    /// The rule that it replaced and the reversal that did so, if it is the end of one.
    replaced: Option<(&'a Decision, &'a Decision)>,
    /// The fingerprints that validations have accepted, by file.
    accepted: BTreeMap<&'a RepoPath, Vec<u32>>,
    /// Those of the files that are gone, and that may have moved.
    orphans: once_cell::unsync::OnceCell<Vec<&'a RepoPath>>,
}

impl<'a> RuleRecords<'a> {
    fn new(decision_set: &'a DecisionSet, now: &'a Decision) -> Self {
        let line = decision_set.restatements(now);
        let replaced = line.iter().find_map(|one| {
            Some((decision_set.replaced_by(one).find(|old| !old.says_the_same_as(one))?, *one))
        });
        let mut accepted: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for validation in &decision_set.validations {
            let named = (validation.decision_source.id_space(), &validation.decision);
            if line.iter().any(|one| (one.source.id_space(), &one.id) == named) {
                for (path, fingerprints) in &validation.matches {
                    // To accept a line twice is not to accept two of it.
                    let known = accepted.entry(path).or_default();
                    let again: HashSet<_> = fingerprints.iter().collect();
                    known.retain(|old| !again.contains(old));
                    known.extend(fingerprints);
                }
            }
        }
        Self { now, replaced, accepted, orphans: once_cell::unsync::OnceCell::new() }
    }

    fn flag(&self, path: &RepoPath, hits: &[Hit]) -> Flag {
        let (was, reversal) = self.replaced.unwrap_or((self.now, self.now));
        Flag {
            path: path.clone(),
            was: Cited::from(was),
            now: Cited::from(self.now),
            reversal: reversal.id.clone(),
            lines: hits.iter().map(|hit| hit.line).collect(),
        }
    }

    fn is_reversed_for(&self, path: &RepoPath) -> bool {
        self.replaced.is_some_and(|(was, _)| was.scope.covers(path) || self.now.scope.covers(path))
    }
}

impl<'a> Rules<'a> {
    pub fn of(checkout: &'a Checkout) -> Result<Self> {
        let decision_set = checkout.readable_decision_set()?;
        Ok(Self::among(checkout, decision_set, decision_set.with_status(Status::Active)))
    }

    fn among(
        checkout: &'a Checkout,
        decision_set: &'a DecisionSet,
        decisions: impl Iterator<Item = &'a Decision>,
    ) -> Self {
        let decisions = decisions.filter(|one| !one.patterns.is_empty() && one.session.is_none());
        let (all, rule_records): (Vec<_>, _) = decisions
            .map(|one| (Rule::new(decision_set, one), RuleRecords::new(decision_set, one)))
            .unzip();
        let holders = if all.is_empty() { &[][..] } else { &decision_set.decisions };
        let records = holders.iter().filter_map(|one| Some(one.location.as_ref()?.file.as_str()));
        Self { checkout, all, rule_records, records: records.collect() }
    }

    /// Paths that every file under a rule lies within.
    pub fn roots(&self) -> Vec<RepoPath> {
        self.all
            .iter()
            .flat_map(Rule::roots)
            .filter_map(|root| RepoPath::default().join(root))
            .collect()
    }

    /// The rules that judge `path`, by position.
    pub fn covering<'r>(&'r self, path: &'r RepoPath) -> impl Iterator<Item = (usize, &'r Rule)> {
        self.all.iter().enumerate().filter(|(_, rule)| rule.covers(path) && !self.is_record(path))
    }

    /// Those of a file's `hits` that no validation has accepted. A file that none names takes over
    /// from the one that is gone and was most like it.
    pub fn unaccepted(&self, number: usize, path: &RepoPath, hits: &[Hit]) -> Vec<Hit> {
        let RuleRecords { accepted, orphans, .. } = &self.rule_records[number];
        if let Some(known) = accepted.get(path) {
            return beyond(hits, known.iter().copied());
        }
        let repo = self.checkout.repo();
        let is_gone = |old: &&RepoPath| {
            let is_in_viewed_commit = |commit| !matches!(repo.file_id(commit, old), Ok(None));
            !repo.root().join(old.as_str()).exists()
                && !self.checkout.view().commit.is_some_and(is_in_viewed_commit)
        };
        let orphans = orphans.get_or_init(|| accepted.keys().copied().filter(is_gone).collect());
        let left_by = |old: &&RepoPath| {
            let known = &accepted[old];
            let left = beyond(hits, known.iter().copied());
            // One line over and over, such as `// @ts-ignore`, says little of where a file came from.
            let mut all = hits.iter().map(|hit| &hit.fingerprint).chain(known);
            let is_telling = known.len() == hits.len() || all.any(|one| Some(one) != known.first());
            let shares_most = 2 * (hits.len() - left.len()) > hits.len().min(known.len());
            (old.name() == path.name() || shares_most && is_telling).then_some(left)
        };
        orphans.iter().filter_map(left_by).min_by_key(Vec::len).unwrap_or_else(|| hits.to_vec())
    }

    /// Those that flag the file.
    fn open(&self, number: usize, path: &RepoPath, hits: &[Hit]) -> Vec<Hit> {
        let is_exempt = self.is_record(path);
        let unwaived: Vec<_> =
            hits.iter().copied().filter(|hit| !hit.is_waived && !is_exempt).collect();
        self.unaccepted(number, path, &unwaived)
    }

    fn flag(&self, number: usize, path: &RepoPath, hits: &[Hit]) -> Option<Flag> {
        let open = self.open(number, path, hits);
        (!open.is_empty()).then(|| self.rule_records[number].flag(path, &open))
    }

    fn flags_in(&self, scan: &Scan) -> impl Iterator<Item = Flag> {
        let found =
            scan.files.iter().flat_map(|(path, found)| found.iter().map(move |one| (path, one)));
        found.filter_map(|(path, (number, hits))| self.flag(*number, path, hits))
    }

    /// Adds what the rules make of the commit `tip`.
    fn judge(&self, tip: ObjectId, selection: &Selection, report: &mut Report) -> Result<()> {
        let is_asked_for = |id: &crate::DecisionId| {
            selection.leading_to.is_empty() || selection.leading_to.contains(id)
        };
        if !self.all.iter().any(|rule| is_asked_for(&rule.decision.id)) {
            return Ok(());
        }
        let mut flags: Vec<_> = if let Some(base) = selection.changed_since {
            self.ratchet(base, tip, &mut report.waivers)?
        } else {
            let tree = self.checkout.repo().root_tree(tip)?;
            let scan = Scan::of(self.checkout, &self.all, tree, &selection.within)?;
            let mut flags = self.flags_in(&scan).collect();
            self.add_uncommitted(tip, selection, &mut flags)?;
            flags
        };
        report.waivers.retain(|waiver| selection.holds(&waiver.path));
        flags.retain(|flag| selection.holds(&flag.path) && is_asked_for(&flag.now.id));
        report.flags.append(&mut flags);
        report.flags.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(())
    }

    /// Adds to the `flags` of `tip` the tracked files that match only as they are on disk.
    fn add_uncommitted(
        &self,
        tip: ObjectId,
        selection: &Selection,
        flags: &mut Vec<Flag>,
    ) -> Result<()> {
        let checkout = self.checkout;
        if checkout.view().commit.is_some() || checkout.tip() != Some(tip) {
            return Ok(());
        }
        let roots = if selection.within.is_empty() { &self.roots() } else { &selection.within };
        let known: HashSet<_> = flags.iter().map(|flag| (&flag.path, &flag.now)).collect();
        let mut added = Vec::new();
        for path in checkout.repo().modified(tip, &Vec::from_iter(roots))? {
            let text =
                std::cell::LazyCell::new(|| checkout.working_text(&path).unwrap_or_default());
            for (number, rule) in self.covering(&path) {
                if !known.contains(&(&path, &rule.decision)) {
                    let hits = rule.hits(&path, &text, Some(checkout.cache()));
                    added.extend(self.flag(number, &path, &hits));
                }
            }
        }
        flags.append(&mut added);
        Ok(())
    }

    /// A line for each reversal that reaches `path` and ends in a rule.
    pub(super) fn reversed(&self, path: &RepoPath) -> Vec<Reversed> {
        let reaching =
            self.rule_records.iter().enumerate().filter(|(_, one)| one.is_reversed_for(path));
        let text =
            once_cell::unsync::Lazy::new(|| self.checkout.text_at(self.checkout.tip()?, path));
        let line = |(number, RuleRecords { now, replaced, .. }): (usize, &RuleRecords<'_>)| {
            let (was, reversal) = (*replaced)?;
            let hits = self.all[number].hits(
                path,
                text.as_deref().unwrap_or_default(),
                Some(self.checkout.cache()),
            );
            let is_clear = self.open(number, path, &hits).is_empty();
            Some(Reversed {
                was: was.clone(),
                now: (*now).clone(),
                reversal: reversal.id.clone(),
                made: reversal.at,
                is_committed_here: reversal.origin.is_none(),
                commit_would_clear: true,
                verdict: if is_clear { Verdict::Clear } else { Verdict::Flagged },
            })
        };
        reaching.filter_map(line).collect()
    }
}

impl Checkout {
    /// Adds to `report`, which history has filled, all that depends on what the files of `tip` say.
    pub(super) fn judge_content(
        &self,
        tip: ObjectId,
        selection: &Selection,
        report: &mut Report,
    ) -> Result<()> {
        if let Some(base) = selection.changed_since {
            let base =
                once_cell::unsync::Lazy::new(|| self.repo().merge_base(tip, base).ok().flatten());
            report.flags.retain(|flag| {
                let Some(symbols) = self.flagged_symbols(flag) else { return true };
                let code = |commit| {
                    Some(
                        Extent::of(
                            Some(self.cache()),
                            &flag.path,
                            &self.text_at(commit, &flag.path)?,
                            &symbols,
                        )?
                        .code,
                    )
                };
                base.and_then(code).is_none_or(|old| Some(old) != code(tip))
            });
        }
        Rules::of(self)?.judge(tip, selection, report)
    }

    /// The symbols that history raised `flag` for, unless it did so for the whole file.
    pub fn flagged_symbols(&self, flag: &Flag) -> Option<Vec<&str>> {
        let decision_set = self.readable_decision_set().ok().filter(|_| flag.lines.is_empty())?;
        let scope = |cited: &Cited| Some(&decision_set.get(cited.source, &cited.id)?.scope);
        Scope::symbols_in([scope(&flag.was)?, scope(&flag.now)?], &flag.path)
    }

    /// Judges a pattern's `flag` again, by the working file.
    pub(super) fn still_matches(&self, flag: &mut Flag) -> bool {
        let decision_set = self.readable_decision_set().ok().filter(|_| !flag.lines.is_empty());
        let Some(decision_set) = decision_set else { return false };
        let rules = Rules::among(
            self,
            decision_set,
            decision_set.get(flag.now.source, &flag.now.id).into_iter(),
        );
        let Some(rule) = rules.all.first() else { return false };
        let open = |text: Option<String>| {
            rules.open(0, &flag.path, &rule.hits(&flag.path, &text.unwrap_or_default(), None))
        };
        // The ratchet leaves old matches out of a flag.
        let mut old = open(self.tip().and_then(|tip| self.text_at(tip, &flag.path)));
        old.retain(|hit| flag.lines.binary_search(&hit.line).is_err());
        let new = risen(&old, &open(self.working_text(&flag.path)), |_| true);
        flag.lines = new.iter().map(|hit| hit.line).collect();
        !flag.lines.is_empty()
    }

    /// Whether the judged commit waives a match of `decision` in `path`.
    pub(crate) fn has_waiver(&self, decision: &Decision, path: &RepoPath) -> bool {
        let hits = || {
            let (decision_set, text) =
                (self.readable_decision_set().ok()?, self.text_at(self.tip()?, path)?);
            Some(Rule::new(decision_set, decision).hits(path, &text, None))
        };
        !decision.patterns.is_empty()
            && hits().is_some_and(|hits| hits.iter().any(|hit| hit.is_waived))
    }

    /// Whether any decision in force has a pattern. Once known, this reads no record.
    pub(crate) fn has_patterns(&self) -> Result<bool> {
        let read = || {
            Ok(self
                .readable_decision_set()?
                .with_status(Status::Active)
                .any(|one| !one.patterns.is_empty()))
        };
        match self.decision_set_key() {
            Some(key) => self.cache().slot(IN_USE, &(self.root(), self.view()), &key).memoise(read),
            None => read(),
        }
    }

    /// `None` for a link, a binary file, or one that is missing or too large.
    pub(crate) fn working_text(&self, path: &RepoPath) -> Option<String> {
        let file = self.root().join(path.as_str());
        file.symlink_metadata()
            .ok()
            .filter(|found| found.is_file() && found.len() <= files::MAX_BYTES)?;
        as_text(&std::fs::read(file).ok()?).map(Cow::into_owned)
    }

    /// As [`working_text`](Self::working_text), in a commit.
    pub(crate) fn text_at(&self, commit: ObjectId, path: &RepoPath) -> Option<String> {
        let entry =
            self.repo().entry(self.repo().root_tree(commit).ok()?, path.as_str()).ok()??;
        self.blob_text(entry.is_regular_file().then_some(entry.id)?).ok()?
    }

    fn blob_text(&self, id: ObjectId) -> Result<Option<String>> {
        Ok(self.repo().bounded_blob(id)?.and_then(|bytes| as_text(&bytes).map(Cow::into_owned)))
    }

    /// The text of the lines that `flag` names: in the working file, unless a commit is judged.
    pub fn flagged_lines(&self, flag: &Flag) -> Vec<(usize, String)> {
        let working = self.view().commit.is_none().then(|| self.working_text(&flag.path)).flatten();
        let text = working.or_else(|| self.text_at(self.tip()?, &flag.path)).unwrap_or_default();
        let lines =
            (1..).zip(text.lines()).filter(|(line, _)| flag.lines.binary_search(line).is_ok());
        lines.map(|(line, text)| (line, text.trim().to_owned())).collect()
    }

    /// The files under a reversal with a pattern that are not among its `flags`. They have no lines.
    pub fn unmatched(&self, flags: &[Flag], selection: &Selection) -> Result<Vec<Flag>> {
        let (rules, mut others) = (Rules::of(self)?, Vec::new());
        let Some(tip) = self.tip() else { return Ok(others) };
        let flagged: HashSet<_> = flags.iter().map(|flag| (&flag.path, &flag.now.id)).collect();
        for records in &rules.rule_records {
            let Some((was, _)) = records.replaced else { continue };
            let mut files = BTreeSet::new();
            for root in was.scope.roots().chain(records.now.scope.roots()).collect::<BTreeSet<_>>()
            {
                files.extend(self.repo().files(tip, &RepoPath::new(root))?);
            }
            files.retain(|path| {
                records.is_reversed_for(path)
                    && selection.holds(path)
                    && !rules.is_record(path)
                    && !flagged.contains(&(path, &records.now.id))
            });
            others.extend(files.iter().map(|path| records.flag(path, &[])));
        }
        Ok(others)
    }

    /// How many files in `scope` each of `patterns` would flag.
    pub fn count_matching(&self, scope: &Scope, patterns: &[Pattern]) -> Result<Vec<usize>> {
        let supposed = |(number, pattern): (usize, &Pattern)| Decision {
            scope: scope.clone(),
            patterns: vec![pattern.clone()],
            ..Decision::new(crate::Source::Ledger, number.to_string(), "")
        };
        let decisions: Vec<_> = patterns.iter().enumerate().map(supposed).collect();
        let (rules, mut scan) =
            (Rules::among(self, self.decision_set()?, decisions.iter()), Scan::default());
        if let Some(tip) = self.tip() {
            scan.advance(self.repo(), &rules.all, self.repo().root_tree(tip)?, &[])?;
        }
        let flags: Vec<_> = rules.flags_in(&scan).collect();
        Ok(decisions
            .iter()
            .map(|one| flags.iter().filter(|flag| flag.now.id == one.id).count())
            .collect())
    }

    /// The fingerprints of what `decision` matches now in the files of `scope`, or of any if it is empty.
    pub(crate) fn present_matches(
        &self,
        decision: &Decision,
        scope: &Scope,
    ) -> Result<BTreeMap<RepoPath, Vec<u32>>> {
        // A private successor does not end it for the team, so it need not be in force here.
        let rules = Rules::among(self, self.decision_set()?, [decision].into_iter());
        let Some(rule) = rules.all.first() else { return Ok(BTreeMap::new()) };
        let mut paths = self.repo().uncommitted(&rules.roots())?;
        if let Some(tip) = self.tip() {
            paths.extend(
                Scan::of(self, &rules.all, self.repo().root_tree(tip)?, &[])?.files.into_keys(),
            );
        }
        paths.retain(|path| (scope.is_empty() || scope.covers(path)) && !rules.is_record(path));
        let matches = paths.into_iter().filter_map(|path| {
            let hits = rule.hits(&path, &self.working_text(&path)?, None).into_iter();
            let fingerprints: Vec<_> =
                hits.filter(|hit| !hit.is_waived).map(|hit| hit.fingerprint).collect();
            (!fingerprints.is_empty()).then_some((path, fingerprints))
        });
        Ok(matches.collect())
    }
}
