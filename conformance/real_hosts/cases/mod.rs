//! The cases, and the repository that they share.

mod edits;
mod installs;
mod patterns;
mod reach;
mod streaming;
mod whole_session;

use libtest_mimic::Trial;

use crate::hosts::{ClaudeCode, Codex, Copilot, Gemini, Host, OpenCode, Pi, Qwen};
use crate::model::Request;
use crate::script::{Action, Step, meanwhile};
use crate::support::TestRepo;

const EVERY_HOST: &[&dyn Host] = &[&ClaudeCode, &Codex, &Copilot, &Gemini, &Qwen, &OpenCode, &Pi];
/// `opencode run` exits before a plugin can keep its turn going.
const PROLONGING: &[&dyn Host] = &[&ClaudeCode, &Codex, &Copilot, &Gemini, &Qwen, &Pi];

const OLD: &str = "Sessions use a JWT header";
const NEW: &str = "Sessions use a signed cookie";
const LOGIN: &str = "src/auth/login.ts";
const UNTOUCHED: &str = "first line\nsecond line\n";
const EDITED: &str = "edited line\nsecond line\n";
const EDIT: Action = Action::Edit { path: LOGIN, old: "first line", new: "edited line" };

/// One trial per host for each function, named `host::function`.
macro_rules! on {
    ($hosts:expr => $($case:ident),+ $(,)?) => {
        $hosts.iter().flat_map(|&host| {
            [$($crate::cases::trial(host.name(), stringify!($case), move || $case(host))),+]
        })
    };
}
use on;

pub fn all() -> Vec<Trial> {
    edits::trials()
        .chain(streaming::trials())
        .chain(patterns::trials())
        .chain(installs::trials())
        .chain(whole_session::trials())
        .chain(reach::trials())
        .collect()
}

fn trial(group: &str, name: &str, case: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(format!("{group}::{name}"), || {
        case();
        Ok(())
    })
}

/// A repository in which [`OLD`] governs `src/auth/`, with the hosts' hooks committed.
fn project(hosts: &[&dyn Host]) -> TestRepo {
    let repo = TestRepo::new();
    repo.write(LOGIN, UNTOUCHED);
    repo.write("README.md", UNTOUCHED);
    repo.commit_all("Start");
    repo.forewarn(["init"]).exits(0);
    repo.decide(OLD, "src/auth/");
    for host in hosts {
        repo.forewarn(["install", host.name()]).exits(0);
    }
    repo.commit_all("Set up");
    repo.on_the_real_clock()
}

/// Someone reverses the decision while the agent is at work.
fn reversal(repo: &TestRepo) -> Step {
    let repo = repo.clone();
    meanwhile(move || drop(repo.reverse(OLD, NEW)))
}

impl Request {
    fn has_the_reversal(&self) -> bool {
        self.body.contains(OLD) && self.body.contains(NEW)
    }

    /// The model has the old and the new text, and the file is as it was.
    #[track_caller]
    fn assert_forewarned(&self) {
        assert_eq!(self.files[LOGIN], UNTOUCHED, "the file changed before the model was told");
        assert!(self.has_the_reversal(), "the model was not told");
    }
}
