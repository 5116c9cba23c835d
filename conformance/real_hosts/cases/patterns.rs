//! A line that a decision forbids is held, whatever the agent has been told.

use libtest_mimic::Trial;

use super::{EDITED, EVERY_HOST, LOGIN, UNTOUCHED, on, project};
use crate::hosts::{ClaudeCode, Codex, Host, Qwen};
use crate::script::{Action, Step};
use crate::session::Session;
use crate::support::TestRepo;

const ASKING: &[&dyn Host] = &[&ClaudeCode, &Qwen];
const NOT_ASKING: &[&dyn Host] = &[&Codex];
const RULE: &str = "Dates use date-fns";
const BREACH: Action = Action::Edit { path: LOGIN, old: "first line", new: "moment().utc()" };

pub fn trials() -> impl Iterator<Item = Trial> {
    on!(EVERY_HOST => a_forbidden_line_is_held_after_the_agent_was_told)
        .chain(on!(ASKING => a_repeated_breach_goes_to_the_permission_prompt))
        .chain(on!(NOT_ASKING => a_repeated_breach_lands_and_is_reported))
}

fn forbidding(host: &dyn Host) -> TestRepo {
    let repo = project(&[host]);
    repo.record(&["decide", RULE, "--scope", "src/auth/", "--forbid", "moment"]);
    repo.commit_all("Forbid");
    repo
}

fn a_forbidden_line_is_held_after_the_agent_was_told(host: &dyn Host) {
    let steps = vec![Action::Read(LOGIN).into(), BREACH.into(), super::EDIT.into()];
    let session = Session::run(host, &forbidding(host), steps);
    let (told, held) = (session.after(1), session.after(2));
    assert!(told.body.contains(RULE), "the model was not told");
    assert_eq!(held.files[LOGIN], UNTOUCHED, "the forbidden line landed");
    assert!(held.body.matches(RULE).count() > told.body.matches(RULE).count());
    assert!(held.body.matches("moment().utc()").count() > 1, "the line was not quoted");
    assert_eq!(session.after(3).files[LOGIN], EDITED);
}

/// Headless, the prompt refuses a call that the permission mode would have let through.
fn a_repeated_breach_goes_to_the_permission_prompt(host: &dyn Host) {
    let session = Session::run(host, &forbidding(host), vec![BREACH.into(), BREACH.into()]);
    assert_eq!(session.after(2).files[LOGIN], UNTOUCHED);
}

fn a_repeated_breach_lands_and_is_reported(host: &dyn Host) {
    let steps = vec![BREACH.into(), BREACH.into(), Step::Finish];
    let session = Session::run(host, &forbidding(host), steps);
    assert!(session.after(2).files[LOGIN].contains("moment"));
    let mentions = |answers| session.after(answers).body.matches(RULE).count();
    assert!(mentions(3) > mentions(2));
}
