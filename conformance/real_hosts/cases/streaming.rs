//! Some hosts run each call as soon as the model has written it, however long the next one takes.

use std::sync::mpsc;
use std::time::Duration;

use libtest_mimic::Trial;
use serde_json::Value;

use super::{EVERY_HOST, LOGIN, project, reversal, trial};
use crate::hosts::{Codex, Host};
use crate::script::{Action, Step, meanwhile};
use crate::session::Session;
use crate::support::TestRepo;

const LINES: [(&str, &str); 3] = [("line a", "new a"), ("line b", "new b"), ("line c", "new c")];

pub fn trials() -> impl Iterator<Item = Trial> {
    let paused = [0, 3, 35].map(|seconds| {
        trial("streaming", &format!("a_pause_of_{seconds}_s"), move || on_every_host(seconds))
    });
    paused.into_iter().chain([trial("streaming", "codex_without_its_mark", codex_without_its_mark)])
}

/// Each host starts once the one before it is waiting for its model, so that the pauses overlap
/// and the starts do not.
fn on_every_host(seconds: u64) {
    std::thread::scope(|scope| {
        for &host in EVERY_HOST {
            let (started, wait) = mpsc::channel::<()>();
            let named = std::thread::Builder::new().name(host.name().into());
            let run = move || {
                let edits = LINES.len();
                no_edit_lands_unwarned(host, seconds, edits, |_| (), meanwhile(|| drop(started)));
            };
            named.spawn_scoped(scope, run).unwrap();
            wait.recv().ok();
        }
    });
}

/// As with a config of the first release, or an entry that the user has not approved.
fn codex_without_its_mark() {
    let remove_mark = |repo: &TestRepo| {
        let mut config: Value = serde_json::from_str(&repo.read(".codex/hooks.json")).unwrap();
        config["hooks"].as_object_mut().unwrap().remove("PreModelRequest").unwrap();
        repo.write(".codex/hooks.json", config.to_string());
    };
    no_edit_lands_unwarned(&Codex, 3, 2, remove_mark, meanwhile(|| ()));
}

/// One answer makes `count` edits to one file, and stalls before the last. The next repeats them.
fn no_edit_lands_unwarned(
    host: &dyn Host,
    seconds: u64,
    count: usize,
    prepare: fn(&TestRepo),
    first: Step,
) {
    let (repo, lines) = (project(&[host]), &LINES[..count]);
    let (old, new): (Vec<_>, Vec<_>) = lines.iter().copied().unzip();
    let [old, new] = [old, new].map(|lines| lines.join("\n") + "\n");
    repo.commit(LOGIN, &old);
    prepare(&repo);
    let answer = |seconds| {
        let mut calls: Vec<_> =
            lines.iter().map(|&(old, new)| Action::Edit { path: LOGIN, old, new }).collect();
        calls.insert(count - 1, Action::Pause(Duration::from_secs(seconds)));
        Step::Calls(calls)
    };
    let session =
        Session::run(host, &repo, vec![reversal(&repo), first, answer(seconds), answer(0)]);
    assert_eq!(session.after(1).files[LOGIN], old, "the file changed before the model was told");
    assert!(session.after(1).has_the_reversal(), "the model was not told");
    assert_eq!(session.after(2).files[LOGIN], new, "a retry did not land");
}
