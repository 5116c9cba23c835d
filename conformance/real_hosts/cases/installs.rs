//! What `forewarn install` writes works where the programs are not on the host's `PATH`.

use libtest_mimic::Trial;

use super::{EDIT, EDITED, EVERY_HOST, LOGIN, NEW, on, project, reversal};
use crate::hosts::Host;
use crate::session::{Session, home_of};

pub fn trials() -> impl Iterator<Item = Trial> {
    on!(EVERY_HOST => a_teammate_without_forewarn_can_still_edit, a_user_level_install_warns)
}

/// Also the control for every other case: without the hook, nothing tells the model.
fn a_teammate_without_forewarn_can_still_edit(host: &dyn Host) {
    let repo = project(&[host]);
    let session = Session::run_with_a_bare_path(host, &repo, vec![reversal(&repo), EDIT.into()]);
    assert_eq!(session.after(1).files[LOGIN], EDITED);
    assert!(session.requests.iter().all(|request| !request.body.contains(NEW)));
}

/// A desktop editor does not have the shell's `PATH`.
fn a_user_level_install_warns(host: &dyn Host) {
    let repo = project(&[]);
    let home = home_of(host, &repo);
    std::fs::create_dir_all(&home).unwrap();
    repo.with_var("HOME", home).forewarn(["install", "--user", host.name()]).exits(0);
    let steps = vec![reversal(&repo), EDIT.into(), EDIT.into()];
    let session = Session::run_with_a_bare_path(host, &repo, steps);
    session.after(1).assert_forewarned();
    assert_eq!(session.after(2).files[LOGIN], EDITED);
}
