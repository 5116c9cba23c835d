//! Beyond single edits: the end of a turn, scripts, subagents and compaction.

use libtest_mimic::Trial;

use super::{EDIT, EDITED, EVERY_HOST, LOGIN, NEW, OLD, PROLONGING, on, project, reversal};
use crate::hosts::{ClaudeCode, Codex, Copilot, Gemini, Host, OpenCode, Qwen};
use crate::model::Asker;
use crate::script::{Action, Step, shell};
use crate::session::Session;

const DELEGATING: &[&dyn Host] = &[&ClaudeCode, &Codex, &Copilot, &Gemini, &Qwen, &OpenCode];
const COMPACTING_MID_TURN: &[&dyn Host] = &[&ClaudeCode, &Codex];

pub fn trials() -> impl Iterator<Item = Trial> {
    on!(EVERY_HOST => a_scripts_change_is_reported)
        .chain(on!(PROLONGING => a_late_reversal_keeps_the_turn_going_once))
        .chain(on!(DELEGATING => a_subagent_is_told_although_its_parent_was))
        .chain(on!(COMPACTING_MID_TURN => told_again_after_a_compaction))
}

fn a_late_reversal_keeps_the_turn_going_once(host: &dyn Host) {
    let repo = project(&[host]);
    let never_played = shell("true");
    let steps =
        vec![EDIT.into(), reversal(&repo), Step::Finish, shell("true"), Step::Finish, never_played];
    let session = Session::run(host, &repo, steps);
    let (before, continued) = (session.after(1), session.after(2));
    assert_eq!(before.files[LOGIN], EDITED);
    assert!(!before.body.contains(NEW) && continued.has_the_reversal());
    assert!(continued.body.matches(LOGIN).count() > before.body.matches(LOGIN).count());
    assert_eq!(session.unplayed, 1, "the turn must go on exactly once");
}

fn a_scripts_change_is_reported(host: &dyn Host) {
    let repo = project(&[host]);
    repo.commit("codemod.sh", &format!("sed -i s/first/edited/ {LOGIN}\n"));
    let session = Session::run(host, &repo, vec![shell("sh codemod.sh")]);
    assert!(!session.after(0).body.contains(OLD));
    let told = session.after(1);
    assert_eq!(told.files[LOGIN], EDITED);
    assert!(told.body.contains(OLD) && told.body.contains(LOGIN), "the model was not told");
}

fn a_subagent_is_told_although_its_parent_was(host: &dyn Host) {
    let repo = project(&[host]);
    let subagent = Step::Spawn(vec![EDIT.into(), EDIT.into()]);
    let session = Session::run(host, &repo, vec![reversal(&repo), EDIT.into(), subagent]);
    session.after(1).assert_forewarned();
    let asked: Vec<_> = session.of(Asker::Subagent).collect();
    asked[1].assert_forewarned();
    assert!(asked[1].body.matches(OLD).count() > asked[0].body.matches(OLD).count());
    assert_eq!(asked[2].files[LOGIN], EDITED);
}

fn told_again_after_a_compaction(host: &dyn Host) {
    let repo = project(&[host]);
    let read = Action::Read(LOGIN).into();
    let steps = vec![reversal(&repo), read, Step::FillContext, EDIT.into(), EDIT.into()];
    let session = Session::run(host, &repo, steps);
    session.after(1).assert_forewarned();
    assert!(session.after(2).body.contains("At work."), "the host did not compact");
    session.after(3).assert_forewarned();
    let mentions = |answers| session.after(answers).body.matches(OLD).count();
    assert!(mentions(3) > mentions(2));
    assert_eq!(session.after(4).files[LOGIN], EDITED);
}
