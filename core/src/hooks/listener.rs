//! Asking the formats what they have to say, and answering what they ask of the agent.

use super::ToolCall;
use super::context::HookContext;
use super::memory::{Agent, Session};
use super::topics::advice_key;
use super::touches::Touch;
use crate::RepoPath;
use crate::advice::{Access, Advice, Listener, Occasion, Step};
use crate::files::real_path;
use crate::git::ObjectId;

impl HookContext<'_> {
    pub(super) fn occasion<'a>(&'a self, step: Step<'a>) -> Occasion<'a> {
        let (session, host) = (&self.event.session, self.event.host);
        Occasion { session, host, loads: self.event.capabilities.loads, agent: self, step }
    }

    pub(super) fn advice(&self, step: Step<'_>) -> Vec<Advice> {
        let occasion = self.occasion(step);
        let answers =
            self.checkout.sources().map(|source| source.format().advise(self.checkout, &occasion));
        // One format that fails does not silence the others.
        let mut advice: Vec<_> = answers.filter_map(|one| self.or_noted(one)).flatten().collect();
        let known = advice.extract_if(.., |one| one.text.is_empty()).filter_map(|one| one.key);
        self.known.borrow_mut().extend(known.map(|key| advice_key(&key)));
        advice
    }

    /// The advice on the files that `call` reads, and that on those which it writes.
    pub(super) fn advice_on_files(
        &self,
        call: &ToolCall,
        reads: &[RepoPath],
        writes: &[RepoPath],
    ) -> [Vec<Advice>; 2] {
        let is_shell = !call.action.commands.is_empty();
        let (read, write) = if is_shell {
            (Access::ShellRead, Access::ShellWrite)
        } else {
            (Access::Read, Access::Write)
        };
        [(reads, read), (writes, write)].map(|(paths, access)| {
            if paths.is_empty() { Vec::new() } else { self.advice(Step::Touch { paths, access }) }
        })
    }

    /// The lock is not kept. At worst a format words again what is then dropped as told.
    fn snapshot(&self) -> &Session {
        self.snapshot.get_or_init(|| self.entry("told", "").read().pop().unwrap_or_default())
    }

    fn remembered_agent(&self) -> Option<&Agent> {
        self.snapshot().agents.get(self.event.agent.as_deref().unwrap_or_default())
    }
}

impl Listener for HookContext<'_> {
    fn read_keys(&self, prefix: &str) -> Vec<&str> {
        let (wanted, skipped) = (advice_key(prefix), advice_key("").len());
        let keys = self.remembered_agent().into_iter().flat_map(Agent::read_keys);
        keys.filter(|key| key.starts_with(&wanted)).map(|key| &key[skipped..]).collect()
    }

    fn first_commit(&self) -> Option<ObjectId> {
        self.snapshot().first_commits.get(&self.work_tree_key()).copied()
    }

    fn has_written(&self, path: &RepoPath) -> bool {
        self.touched().get(path).is_some_and(|file| file.ever > Touch::Read)
    }

    fn home_folder(&self) -> RepoPath {
        let root = self.checkout.root();
        let home =
            self.event.folders.last().filter(|home| *home != root).map(|home| real_path(home));
        home.and_then(|home| super::places::below(root, &home)).unwrap_or_default()
    }
}
