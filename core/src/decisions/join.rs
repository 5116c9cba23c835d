//! Reading every copy of every source into one decision set.

use std::collections::HashMap;

use super::landmarks::LandmarksSeen;
use super::loader::{Replica, TrailersSeen};
use super::read_dependencies::Recorder;
use super::union::Union;
use super::{
    DecisionLoader, DecisionSet, SettingKeys, bounds, id_collisions, inheritance, supersession,
};
use crate::cache::{CacheKind, digest};
use crate::format::{Format, ParseOptions, Search, SourceFile, Tree};
use crate::git::ObjectId;
use crate::settings::{self, Settings};
use crate::{
    Error, Problem, ProblemKind, Records, RepoPath, Result, Scope, Source, Sources, ledger,
    trailers,
};

const PARSED: CacheKind = CacheKind { name: "records", slots: 16 };
/// Less than this is parsed faster than a memo is written.
const WORTH_A_MEMO: usize = 32 << 10;

pub(super) struct Join<'a> {
    loader: &'a DecisionLoader<'a>,
    recorders: &'a [Recorder<'a>],
    settings: Settings,
    union: Union,
    is_whole: bool,
    trailers: Option<TrailersSeen>,
    landmarks: LandmarksSeen,
}

pub(super) struct Joined {
    pub decision_set: DecisionSet,
    /// Whether nothing was left out for a reason that may pass.
    pub is_whole: bool,
    pub trailers: Option<TrailersSeen>,
    pub landmarks: LandmarksSeen,
}

impl<'a> Join<'a> {
    /// `recorders` has one for each copy, and then one for each file of private rows.
    pub fn run(loader: &'a DecisionLoader<'a>, recorders: &'a [Recorder<'a>]) -> Result<Joined> {
        let mut join = Self {
            loader,
            recorders,
            settings: Settings::default(),
            union: Union::default(),
            is_whole: true,
            trailers: None,
            landmarks: LandmarksSeen { tips: digest(&loader.tips), found: Vec::new() },
        };
        join.read_settings();
        join.union.decision_set.parse_options = ParseOptions {
            statuses: join.settings.adr_statuses.clone(),
            folders: join.settings.adr_folders.clone(),
            is_subset: false,
        };
        for source in loader.repo.environment().formats().sources() {
            let is_wanted =
                loader.sources == Sources::Found || join.settings.sources.contains(&source);
            let outcome = match source {
                _ if !is_wanted && !source.is_ledger() => continue,
                Source::Private => {
                    join.read_private();
                    continue;
                }
                Source::Trailers => join.read_trailers(),
                _ => join.read_format(source),
            };
            match outcome {
                // A history that cannot be read must not keep the other records from an agent.
                Err(error) if loader.sources == Sources::Configured => {
                    join.report(&error, source, None, None);
                }
                outcome => outcome?,
            }
        }
        join.resolve_scopes();
        inheritance::inherit_scopes(&mut join.union.decision_set);
        bounds::limit_globs(&mut join.union.decision_set);
        supersession::derive(&mut join.union.decision_set);
        join.union.decision_set.sources.dedup();
        Ok(Joined {
            decision_set: join.union.decision_set,
            is_whole: join.is_whole,
            trailers: join.trailers,
            landmarks: join.landmarks,
        })
    }

    fn replicas(&self) -> impl Iterator<Item = (&'a Replica, &'a Recorder<'a>)> + use<'a> {
        self.loader.replicas.iter().zip(self.recorders)
    }

    /// Which records there are and what they govern reaches every checkout, as the records do.
    fn read_settings(&mut self) {
        for (replica, tree) in self.replicas() {
            let Some(bytes) =
                self.read_file(tree, &RepoPath::new(settings::PATH), Source::Ledger, Some(replica))
            else {
                continue;
            };
            match Settings::parse(&bytes) {
                Ok(theirs) => {
                    self.settings.absorb(theirs);
                    if replica.origin.is_none() {
                        self.union.decision_set.problems.extend(settings::unknown_names(&bytes));
                    }
                }
                Err(problem) if replica.origin.is_none() => {
                    self.union.decision_set.problems.push(*problem);
                }
                Err(_) => {}
            }
        }
    }

    fn read_format(&mut self, source: Source) -> Result<()> {
        let format = source.format();
        let mut landmarks = Vec::new();
        if format.has_landmarks() {
            match self.loader.landmarks(source) {
                Ok(found) => landmarks = found,
                Err(error) => self.report(&error, source, None, None),
            }
            self.landmarks.found.push((source, digest(&landmarks)));
        }
        let mut parsed: HashMap<u128, Records> = HashMap::new();
        for (replica, tree) in
            self.replicas().filter(|(replica, _)| replica.origin.is_none() || format.is_shared())
        {
            let search = Search {
                tree,
                settings: &self.settings,
                root: self.loader.repo.root(),
                environment: self.loader.repo.environment(),
                landmarks: &landmarks,
            };
            let paths = format.find(&search).unwrap_or_else(|error| {
                self.report(&error, source, None, Some(replica));
                Vec::new()
            });
            let files = self.read_files(tree, paths, source, replica);
            let key =
                digest(&files.iter().map(|file| (&file.path, &file.bytes)).collect::<Vec<_>>());
            let is_working = replica.place.commit().is_none();
            if files.is_empty() || parsed.contains_key(&key) && !is_working {
                continue;
            }
            let records = parsed.entry(key).or_insert_with(|| self.parse(format, &files, key));
            let is_broken = source.is_ledger() && is_unreadable(records);
            self.union.decision_set.sources.push(source);
            let mut records = records.clone();
            if let Some(origin) = &replica.origin {
                self.tell_id_collisions_apart(source, &mut records, origin, tree);
            }
            self.union.add(records, replica.origin.as_ref(), is_working);
            if let Some(commit) =
                replica.place.commit().filter(|_| is_broken && replica.origin.is_some())
            {
                tree.depend_on_history();
                let readable = self.last_readable_ledger(commit)?;
                self.union.add(readable, replica.origin.as_ref(), false);
            }
        }
        Ok(())
    }

    /// A record of another copy whose number is taken here gets an id of its own, and takes along
    /// the scope that its copy's settings give that number.
    fn tell_id_collisions_apart(
        &mut self,
        source: Source,
        records: &mut Records,
        origin: &str,
        tree: &Recorder<'_>,
    ) {
        let clashes =
            id_collisions::align(&mut records.decisions, &self.union.decision_set.decisions);
        if clashes.is_empty() {
            return;
        }
        let [ours, theirs] = [&self.recorders[0], tree].map(|tree| {
            let bytes =
                tree.read(&RepoPath::new(settings::PATH)).ok().flatten().unwrap_or_default();
            Settings::parse(&bytes).unwrap_or_default().scopes.remove(&source).unwrap_or_default()
        });
        let scopes = self.settings.scopes.entry(source).or_default();
        for clash in clashes {
            self.union.decision_set.problems.push(clash.problem(source, origin));
            if let Some(scope) = theirs.get(clash.stated.as_str()) {
                scopes.entry(clash.id.to_string()).or_insert_with(|| scope.clone());
                if !ours.contains_key(clash.stated.as_str()) {
                    scopes.remove(clash.stated.as_str());
                }
            }
        }
    }

    fn parse(&self, format: &dyn Format, files: &[SourceFile], key: u128) -> Records {
        let options = &self.union.decision_set.parse_options;
        if files.iter().map(|file| file.bytes.len()).sum::<usize>() < WORTH_A_MEMO {
            return format.parse_with(files, options);
        }
        let slot = self.loader.cache.slot(PARSED, &(format.name(), key), options);
        slot.memoise(|| Ok(format.parse_with(files, options))).unwrap_or_default()
    }

    /// A ledger that cannot be parsed counts as unchanged from its first parent's.
    fn last_readable_ledger(&self, tip: ObjectId) -> Result<Records> {
        let repo = self.loader.repo;
        let (mut commit, mut broken) = (tip, None);
        loop {
            repo.check_deadline()?;
            let raw = repo.raw_commit(commit)?;
            let tree = raw.tree()?;
            let version = repo.entry(tree, ledger::PATH)?;
            if version != broken {
                let bytes = repo.read_in_tree(tree, ledger::PATH)?.unwrap_or_default();
                let records = ledger::parse(&bytes, Source::Ledger, ledger::PATH);
                if !is_unreadable(&records) {
                    return Ok(Records { problems: Vec::new(), ..records });
                }
            }
            match raw.parents.first() {
                Some(&parent) => (commit, broken) = (parent, version),
                None => return Ok(Records::default()),
            }
        }
    }

    fn read_private(&mut self) {
        let trees = &self.recorders[self.loader.replicas.len()..];
        for ((folder, path), tree) in self.loader.private.iter().zip(trees) {
            if let Some(bytes) = self.read_file(tree, path, Source::Private, None) {
                let name =
                    crate::files::shown(&folder.join(path.as_str()), self.loader.repo.root());
                self.union.decision_set.sources.push(Source::Private);
                self.union.add(ledger::parse(&bytes, Source::Private, &name), None, false);
            }
        }
    }

    fn read_trailers(&mut self) -> Result<()> {
        let DecisionLoader { repo, cache, tips, .. } = self.loader;
        let records = match trailers::read_joined(repo, cache, tips) {
            Err(error) if error.is_cannot_tell() => {
                self.report(&error, Source::Trailers, None, None);
                return Ok(());
            }
            read => read?,
        };
        self.trailers = Some(self.loader.trailers_seen()?);
        // A shallow clone of a repository that shows no sign of trailers is not in doubt.
        let is_in_use = !records.decisions.is_empty()
            || !records.goals.is_empty()
            || records.problems.iter().any(|problem| problem.kind != ProblemKind::Incomplete)
            || self.settings.sources.contains(&Source::Trailers);
        if is_in_use {
            self.union.decision_set.sources.push(Source::Trailers);
            self.union.add(records, None, false);
        }
        Ok(())
    }

    /// None if they are too large together: links, or one blob under many names, cost a clone nothing.
    fn read_files(
        &mut self,
        tree: &dyn Tree,
        paths: Vec<RepoPath>,
        source: Source,
        replica: &Replica,
    ) -> Vec<SourceFile> {
        let (mut read, mut size) = (Vec::new(), 0);
        for path in paths {
            let Some(bytes) = self.read_file(tree, &path, source, Some(replica)) else { continue };
            size += bytes.len() as u64;
            if let Err(error) = crate::files::check_size(&"all such records together", size) {
                self.report(&error, source, Some(&path), Some(replica));
                return Vec::new();
            }
            read.push(SourceFile { path, bytes });
        }
        read
    }

    fn read_file(
        &mut self,
        tree: &dyn Tree,
        path: &RepoPath,
        source: Source,
        replica: Option<&Replica>,
    ) -> Option<Vec<u8>> {
        tree.read(path).inspect_err(|error| self.report(error, source, Some(path), replica)).ok()?
    }

    fn report(
        &mut self,
        error: &Error,
        source: Source,
        path: Option<&RepoPath>,
        replica: Option<&Replica>,
    ) {
        let kind =
            if error.is_cannot_tell() { ProblemKind::Incomplete } else { ProblemKind::Unreadable };
        self.is_whole &=
            matches!(error, Error::UnsafeLink(_) | Error::LinkedLedger | Error::Limit { .. });
        let mut problem = Problem::caused_by(error, source, kind);
        problem.origin = replica.and_then(|replica| replica.origin.clone());
        self.union.decision_set.problems.push(match path {
            Some(path) => problem.at(path.as_str(), None),
            None => problem,
        });
    }

    fn resolve_scopes(&mut self) {
        let trees = &self.recorders[..self.loader.replicas.len()];
        let exists = |path: &RepoPath| trees.iter().any(|tree| tree.exists(path));
        for decision in &mut self.union.decision_set.decisions {
            decision.scope.resolve_brackets(exists);
            if decision.source.format().has_prose_scopes() {
                decision.scope.retain(|text, root| {
                    let is_sentence = Scope::is_glob(text) && text.contains(' ') && root.is_empty();
                    let root = RepoPath::default().join(root).filter(|_| !is_sentence);
                    root.is_some_and(|root| trees.first().is_some_and(|tree| tree.exists(&root)))
                });
            }
        }
        let Settings { scopes, patterns, .. } = &self.settings;
        let decisions = &mut self.union.decision_set.decisions;
        for (&source, given) in scopes {
            let keys = SettingKeys::new(scopes, source, decisions);
            for decision in decisions.iter_mut().filter(|one| one.source == source) {
                if let Some(key) = keys.of(decision) {
                    decision.scope = Scope::new(&given[key]);
                    decision.scope.resolve_brackets(exists);
                }
            }
        }
        for (&source, given) in patterns {
            let keys = SettingKeys::new(patterns, source, decisions);
            for decision in decisions.iter_mut().filter(|one| one.source == source) {
                let forbidden = keys.of(decision).map(|key| &given[key]);
                decision.forbid(forbidden.into_iter().flat_map(settings::Forbidden::patterns));
            }
        }
        for validation in &mut self.union.decision_set.validations {
            validation.scope.resolve_brackets(exists);
        }
    }
}

fn is_unreadable(records: &Records) -> bool {
    records.problems.iter().any(|problem| problem.kind == ProblemKind::Unreadable)
}
