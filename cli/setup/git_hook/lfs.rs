//! Git LFS uploads its objects from a `pre-push` hook, and silently adds none where a hook exists.
//! Ours takes that place, so it must upload too, or a push succeeds and later clones fail.

use std::io::Write;
use std::process::Stdio;

use forewarn_core::{Checkout, Error, files, text};

use super::PUSH_GUARD;
use crate::failure::Failure;

/// The lines of our hook that upload. The quotes keep the `grep` from finding our own call.
pub const UPLOAD: &str = r#"  # Git LFS adds no hook beside this one, so upload for it, unless another line does.
  if { [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] ||
    { command -v git-lfs >/dev/null && [ -n "$(git ls-files ':(attr:filter=lfs)')" ]; }; } &&
    ! grep -q '^[^#]*lfs  *pre-push' "$0"; then
    printf '%s\n' "$forewarn_input" | git lfs 'pre-push' "$@" || exit
  fi
"#;

fn has_objects(checkout: &Checkout) -> bool {
    checkout.repo().common_dir().join("lfs/objects").is_dir()
}

/// Uploads for a hook whose lines were written without [`UPLOAD`]. `input` is git's list of refs.
pub fn upload_for_older_hook(
    checkout: &Checkout,
    remote: &[&str],
    input: &[u8],
) -> Result<(), Failure> {
    if !has_objects(checkout) {
        return Ok(());
    }
    let hook = files::read(&PUSH_GUARD.locate(checkout)?.1)?.unwrap_or_default();
    let hook = text::decode(&hook);
    let uploads = ["git lfs ", "git-lfs "].iter().any(|call| hook.contains(call));
    if uploads || !hook.contains("# >>> forewarn guard") {
        return Ok(());
    }
    let mut git = checkout.environment().command("git");
    git.args(["lfs", "pre-push"]).args(remote).stdin(Stdio::piped());
    let mut child = git.spawn().map_err(Error::io("run", "git".as_ref()))?;
    let is_fed = child.stdin.take().is_some_and(|mut stdin| stdin.write_all(input).is_ok());
    if child.wait().is_ok_and(|status| status.success()) && is_fed {
        return Ok(());
    }
    Err(Failure::new("Git LFS did not upload its objects")
        .with_hint("check that git-lfs is on the PATH and can reach the remote, then push again"))
}

/// Once our hook is gone, has Git LFS put in its own. Returns what is left to do if it cannot.
pub fn hand_back(checkout: &Checkout) -> Option<&'static str> {
    let is_stuck = has_objects(checkout) && checkout.repo().run(["lfs", "update"]).is_err();
    is_stuck.then_some(
        "Run `git lfs update` and do as it says, or pushes may not upload Git LFS objects.",
    )
}
