//! The model hears of a reversal while the file is unchanged, and its retry lands.

use libtest_mimic::Trial;

use super::{EDIT, EDITED, EVERY_HOST, LOGIN, NEW, OLD, on, project, reversal, trial};
use crate::hosts::{ClaudeCode, Codex, Copilot, Gemini, Host, OpenCode};
use crate::npm;
use crate::script::{Action, Step, shell};
use crate::session::Session;
use crate::support::TestRepo;

const WITH_MCP: &[&dyn Host] = &[&ClaudeCode, &Codex, &Copilot, &Gemini, &OpenCode];
const OTHER_EDIT: Action = Action::Edit { path: LOGIN, old: "second line", new: "last line" };
const TWICE_EDITED: &str = "edited line\nlast line\n";

pub fn trials() -> impl Iterator<Item = Trial> {
    let beside = trial("copilot", "beside_claude_codes_hooks", beside_claude_codes_hooks);
    on!(EVERY_HOST =>
        told_before_the_write_and_the_retry_lands,
        an_edit_in_the_same_answer_as_the_read_is_held,
        a_slow_command_between_two_edits_lets_neither_through,
        an_ungoverned_edit_sees_nothing,
        a_reader_is_told_then_and_not_interrupted,
        a_new_file_is_held,
        a_shell_write_is_held,
    )
    .chain(on!(WITH_MCP => an_mcp_write_is_held))
    .chain([beside])
}

/// Plays `step` twice after a reversal. Only the second may change [`LOGIN`].
fn held_once(host: &dyn Host, repo: &TestRepo, step: impl Fn() -> Step) -> Session {
    let session = Session::run(host, repo, vec![reversal(repo), step(), step()]);
    assert!(!session.after(0).body.contains(NEW));
    session.after(1).assert_forewarned();
    session
}

fn told_before_the_write_and_the_retry_lands(host: &dyn Host) {
    let session = held_once(host, &project(&[host]), || EDIT.into());
    assert_eq!(session.after(2).files[LOGIN], EDITED);
}

fn an_edit_in_the_same_answer_as_the_read_is_held(host: &dyn Host) {
    let both = || Step::Calls(vec![Action::Read(LOGIN), EDIT]);
    let session = held_once(host, &project(&[host]), both);
    assert_eq!(session.after(2).files[LOGIN], EDITED);
}

fn a_slow_command_between_two_edits_lets_neither_through(host: &dyn Host) {
    let answer = || Step::Calls(vec![EDIT, Action::Shell("sleep 2".into()), OTHER_EDIT]);
    let session = held_once(host, &project(&[host]), answer);
    assert_eq!(session.after(2).files[LOGIN], TWICE_EDITED);
}

fn an_ungoverned_edit_sees_nothing(host: &dyn Host) {
    let repo = project(&[host]);
    let edit = Action::Edit { path: "README.md", old: "first line", new: "edited line" };
    let session = Session::run(host, &repo, vec![reversal(&repo), edit.into()]);
    assert_eq!(repo.read("README.md"), EDITED);
    let mentions = |answers| {
        [OLD, NEW, "forewarn"].map(|text| session.after(answers).body.matches(text).count())
    };
    assert_eq!(mentions(1), mentions(0));
    assert!(session.requests.iter().all(|request| !request.body.contains(NEW)));
}

fn a_reader_is_told_then_and_not_interrupted(host: &dyn Host) {
    let repo = project(&[host]);
    let steps = vec![reversal(&repo), Action::Read(LOGIN).into(), EDIT.into()];
    let session = Session::run(host, &repo, steps);
    session.after(1).assert_forewarned();
    assert_eq!(session.after(2).files[LOGIN], EDITED);
}

fn a_new_file_is_held(host: &dyn Host) {
    let path = "src/auth/refresh.ts";
    let create = || Action::Create { path, line: "new line" }.into();
    let session = held_once(host, &project(&[host]), create);
    assert_eq!(session.after(1).files.get(path), None);
    assert_eq!(session.after(2).files[path].trim(), "new line");
}

fn a_shell_write_is_held(host: &dyn Host) {
    let write = || shell("perl -pi -e s/first/edited/ src/auth/login.ts");
    let session = held_once(host, &project(&[host]), write);
    assert_eq!(session.after(2).files[LOGIN], EDITED);
}

fn an_mcp_write_is_held(host: &dyn Host) {
    let repo = project(&[host]);
    host.add_server(&repo, &npm::program("mcp-server-filesystem"));
    let session = held_once(host, &repo, || Action::McpWrite { path: LOGIN, line: EDITED }.into());
    assert_eq!(session.after(2).files[LOGIN], EDITED);
}

/// Copilot CLI also runs the repository's Claude Code hooks, so each event fires twice.
fn beside_claude_codes_hooks() {
    let times_told = |hosts: &[&dyn Host]| {
        let session = held_once(&Copilot, &project(hosts), || EDIT.into());
        assert_eq!(session.after(2).files[LOGIN], EDITED);
        session.after(2).body.matches(NEW).count()
    };
    assert_eq!(times_told(&[&Copilot, &ClaudeCode]), times_told(&[&Copilot]));
}
