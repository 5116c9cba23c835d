//! A reversal reaches agents that are at work in other worktrees and clones.

use std::sync::mpsc::{self, Sender};
use std::thread::sleep;
use std::time::Duration;

use libtest_mimic::Trial;

use super::{EDIT, EDITED, EVERY_HOST, LOGIN, NEW, OLD, PROLONGING, UNTOUCHED, on, project, trial};
use crate::hosts::Host;
use crate::script::{Action, Step, meanwhile};
use crate::session::Session;
use crate::support::TestRepo;

/// Hooks fetch at most every 30 s, and each agent's session began with a fetch.
const UNTIL_THE_NEXT_FETCH: Duration = Duration::from_secs(31);

pub fn trials() -> impl Iterator<Item = Trial> {
    let across = [
        trial("reach", "worktrees", || tally("worktrees", &team_in_worktrees())),
        trial("reach", "clones", || tally("clones", &team_in_clones())),
    ];
    on!(PROLONGING => a_clone_that_edits_before_the_fetch_is_told_when_its_turn_ends).chain(across)
}

struct Agent {
    host: &'static dyn Host,
    checkout: TestRepo,
}

/// Whether the agent was told while its file was unchanged, and its retry landed.
type Reached = (&'static str, bool);

fn tally(setting: &str, agents: &[Reached]) {
    let missed: Vec<_> = agents.iter().filter(|(_, reached)| !reached).collect();
    print!("{} of {} agents in {setting} reached ", agents.len() - missed.len(), agents.len());
    assert_eq!(agents.len(), EVERY_HOST.len());
    assert!(missed.is_empty(), "missed: {missed:?}");
}

fn team_in_worktrees() -> Vec<Reached> {
    let main = project(EVERY_HOST);
    let agent = |&host: &&'static dyn Host| Agent { host, checkout: main.worktree(host.name()) };
    let team = EVERY_HOST.iter().map(agent).collect();
    work_together(team, move || drop(main.reverse(OLD, NEW)))
}

fn team_in_clones() -> Vec<Reached> {
    let origin = project(EVERY_HOST);
    let agent =
        |&host: &&'static dyn Host| Agent { host, checkout: origin.cloned(host.name(), &[]) };
    let team = EVERY_HOST.iter().map(agent).collect();
    work_together(team, move || {
        // Waiting first keeps a slow fetch from the session's start from bringing the news.
        sleep(UNTIL_THE_NEXT_FETCH);
        publish_reversal(&origin);
    })
}

fn publish_reversal(origin: &TestRepo) {
    origin.reverse(OLD, NEW);
    origin.commit_all("Reverse");
}

/// Every agent is in the middle of its turn when `reverse` runs.
fn work_together(team: Vec<Agent>, reverse: impl FnOnce() + Send + 'static) -> Vec<Reached> {
    let (report, reports) = mpsc::channel();
    start_next(team.into_iter(), Box::new(reverse), &report);
    reports.try_iter().collect()
}

/// Each agent starts while the one before it waits for its model, so only one is ever busy.
fn start_next(
    mut team: std::vec::IntoIter<Agent>,
    reverse: Box<dyn FnOnce() + Send>,
    report: &Sender<Reached>,
) {
    let Some(Agent { host, checkout }) = team.next() else { return reverse() };
    let others_report = report.clone();
    let the_others_start = meanwhile(move || start_next(team, reverse, &others_report));
    let steps = vec![Action::Read(LOGIN).into(), the_others_start, EDIT.into(), EDIT.into()];
    let session = Session::run(host, &checkout, steps);

    assert!(!session.after(1).body.contains(NEW));
    assert!(!checkout.read(".trailstone/decisions.yml").contains(NEW));
    let told = session.requests.iter().find(|request| request.has_the_reversal());
    let in_time = told.is_some_and(|request| request.files[LOGIN] == UNTOUCHED);
    report.send((host.name(), in_time && checkout.read(LOGIN) == EDITED)).unwrap();
}

fn a_clone_that_edits_before_the_fetch_is_told_when_its_turn_ends(host: &dyn Host) {
    let origin = project(&[host]);
    let clone = origin.cloned("clone", &[]);
    let steps = vec![EDIT.into(), meanwhile(move || publish_reversal(&origin)), Step::Finish];
    let session = Session::run(host, &clone, steps);
    assert!(!session.after(1).body.contains(NEW));
    assert!(session.after(2).has_the_reversal());
}
