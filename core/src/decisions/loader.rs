//! The copies of the records that a checkout reads, and the cache of their join.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::join::{Join, Joined};
use super::landmarks::LandmarksSeen;
use super::read_dependencies::{ReadDependencies, Recheck, Recorder};
use super::{DecisionSet, TreeSource, supersession};
use crate::cache::{Cache, CacheKind, Slot, digest};
use crate::git::{ObjectId, Repo};
use crate::{Decision, RepoPath, Result, Sources, trailers};

const INPUTS: CacheKind = CacheKind { name: "inputs", slots: 256 };
const DECISION_SETS: CacheKind = CacheKind { name: "book", slots: 32 };

/// One copy of the shared records.
#[derive(Clone, Debug)]
pub(crate) struct Replica {
    pub place: TreeSource,
    /// Where it is, for people. `None` for this checkout's own.
    pub origin: Option<String>,
}

/// Everything that a decision set is joined from.
pub(crate) struct DecisionLoader<'a> {
    pub(super) repo: &'a Repo,
    pub(super) cache: &'a Cache,
    pub(super) sources: Sources,
    pub(super) replicas: Vec<Replica>,
    /// The commits whose history may hold trailers, each with its origin.
    pub(super) tips: Vec<(ObjectId, Option<String>)>,
    /// The files of private rows: each a folder, and a path from there.
    pub(super) private: Vec<(PathBuf, RepoPath)>,
}

/// What was read to join a decision set.
#[derive(Serialize, Deserialize)]
struct Inputs {
    places: Vec<ReadDependencies>,
    trailers: Option<TrailersSeen>,
    landmarks: LandmarksSeen,
}

/// Digests of the tips whose trailers were read, and of what they held.
#[derive(Serialize, Deserialize)]
pub(super) struct TrailersSeen {
    tips: u128,
    records: u128,
}

/// A decision set, and a digest of all that went into it. A decision set that lacks some input has none, nor
/// has an empty one: a repository that keeps no records is left without a cache.
#[derive(Serialize, Deserialize)]
pub(crate) struct Loaded {
    pub key: Option<u128>,
    pub decision_set: DecisionSet,
}

impl Loaded {
    /// This decision set with one more decision, which no file holds.
    pub fn with(&self, decision: Decision) -> Self {
        let mut decision_set = self.decision_set.clone();
        super::union::note_worktree_record(&mut decision_set, &decision, false);
        decision_set.push(decision);
        supersession::derive(&mut decision_set);
        Self { key: None, decision_set }
    }
}

impl<'a> DecisionLoader<'a> {
    pub fn new(
        repo: &'a Repo,
        cache: &'a Cache,
        sources: Sources,
        tips: Vec<(ObjectId, Option<String>)>,
    ) -> Self {
        Self { repo, cache, sources, tips, replicas: Vec::new(), private: Vec::new() }
    }

    pub fn add(&mut self, place: TreeSource, origin: Option<String>) {
        if self.replicas.iter().all(|replica| replica.place != place) {
            self.replicas.push(Replica { place, origin });
        }
    }

    pub fn add_private(&mut self, folder: PathBuf, path: RepoPath) {
        self.private.push((folder, path));
    }

    /// The key that [`load`](Self::load) would give, if nothing has changed since it last ran.
    pub fn unchanged_key(&self) -> Option<u128> {
        let slot = self.inputs_slot();
        let mut inputs: Inputs = slot.load()?;
        let places = inputs.places.iter_mut().zip(self.places());
        let mut outcome = places
            .map(|(dependencies, place)| dependencies.recheck(&place.open(self.repo)))
            .max()?;
        if let Some(trailers) =
            inputs.trailers.as_mut().filter(|seen| seen.tips != digest(&self.tips))
        {
            let now = self.trailers_seen().ok()?;
            outcome = outcome.max(if now.records == trailers.records {
                Recheck::Refreshed
            } else {
                Recheck::Changed
            });
            *trailers = now;
        }
        if !inputs.landmarks.found.is_empty() && inputs.landmarks.tips != digest(&self.tips) {
            let is_same = self.has_same_landmarks(&inputs.landmarks);
            outcome = outcome.max(if is_same { Recheck::Refreshed } else { Recheck::Changed });
            inputs.landmarks.tips = digest(&self.tips);
        }
        match outcome {
            Recheck::Changed => return None,
            Recheck::Refreshed => slot.store(&inputs),
            Recheck::Same => {}
        }
        Some(self.key(&inputs))
    }

    pub fn load(&self, unchanged_key: Option<u128>) -> Result<Loaded> {
        let slot = |key: u128| self.cache.slot(DECISION_SETS, &key, &());
        if let Some(loaded) = unchanged_key.and_then(|key| slot(key).load()) {
            return Ok(loaded);
        }
        let recorders: Vec<_> =
            self.places().map(|place| Recorder::new(place.open(self.repo))).collect();
        let Joined { decision_set, is_whole, trailers, landmarks } = Join::run(self, &recorders)?;
        let inputs = Inputs {
            places: recorders.into_iter().map(Recorder::finish).collect(),
            trailers,
            landmarks,
        };
        let loaded = Loaded {
            key: (is_whole && !decision_set.sources.is_empty()).then(|| self.key(&inputs)),
            decision_set,
        };
        if let Some(key) = loaded.key {
            slot(key).store(&loaded);
            self.inputs_slot().store(&inputs);
        }
        Ok(loaded)
    }

    pub(super) fn trailers_seen(&self) -> Result<TrailersSeen> {
        let of_tip = |(tip, origin): &(ObjectId, _)| {
            Ok((trailers::fingerprint(self.repo, self.cache, *tip)?, Option::clone(origin)))
        };
        let records =
            self.tips.iter().map(of_tip).collect::<Result<Vec<(u128, Option<String>)>>>()?;
        Ok(TrailersSeen { tips: digest(&self.tips), records: digest(&records) })
    }

    fn places(&self) -> impl Iterator<Item = TreeSource> {
        let private = self.private.iter().map(|(folder, _)| TreeSource::Folder(folder.clone()));
        self.replicas.iter().map(|replica| replica.place.clone()).chain(private)
    }

    /// All that matters besides what the read dependencies returned. Commits are left out, so that a new
    /// one that changes no record keeps the decision set.
    fn shape(&self) -> u128 {
        let replicas = self.replicas.iter().map(|replica| match &replica.place {
            TreeSource::Folder(folder) => (Some(folder), &replica.origin),
            TreeSource::Commit(_) => (None, &replica.origin),
        });
        let sources = self.repo.environment().formats().sources();
        let names = sources.flat_map(|source| source.format().variables());
        let variables: Vec<_> = names.map(|name| self.repo.environment().var(name)).collect();
        let where_from = (self.repo.root(), replicas.collect::<Vec<_>>(), &self.private);
        digest(&(where_from, self.sources, variables, self.repo.shallow_commits()))
    }

    fn inputs_slot(&self) -> Slot {
        self.cache.slot(INPUTS, &self.shape(), &())
    }

    fn key(&self, inputs: &Inputs) -> u128 {
        let places: Vec<_> = inputs.places.iter().map(ReadDependencies::digest).collect();
        let trailers = inputs.trailers.as_ref().map(|seen| seen.records);
        digest(&(self.shape(), places, trailers, &inputs.landmarks.found))
    }
}
