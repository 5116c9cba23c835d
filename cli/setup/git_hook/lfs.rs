//! Git LFS uploads its objects from a `pre-push` hook, and silently adds none where a hook exists.
//! Ours takes that place, so it must upload too, or a push succeeds and later clones fail.

use std::io::Write;
use std::process::Stdio;

use forewarn_core::{Checkout, Error, files, text};

use super::PUSH_GUARD;
use crate::failure::Failure;

/// The lines of our hook that upload. The quotes keep the `grep` from finding our own call.
pub const UPLOAD: &str = r#"  # Git LFS adds no hook beside this one, so upload for it, unless another line does.
  forewarn_store=$(git config --local --path lfs.storage || echo lfs)
  if { (cd "$(git rev-parse --git-common-dir)" && set -- "$forewarn_store"/objects/?? && [ -e "$1" ]) 2>/dev/null ||
    { command -v git-lfs >/dev/null && [ -n "$(git config lfs.storage; git ls-files ':(attr:filter=lfs)')" ]; }; } &&
    ! grep -q '^[^#]*lfs  *pre-push' "$0" &&
    ! printf '%s\n' "$forewarn_input" | git lfs 'pre-push' "$@"; then
    echo 'Git LFS did not upload its objects; check that git-lfs is on the PATH and can reach the remote' >&2
    exit 1
  fi
"#;

/// Whether this repository's own store holds any. A mere look by git-lfs leaves an empty one.
fn has_objects(checkout: &Checkout) -> bool {
    let repo = checkout.repo();
    let store = repo.run(["config", "--local", "--path", "lfs.storage"]).unwrap_or("lfs".into());
    let objects = repo.common_dir().join(text::decode(&store).trim_end()).join("objects");
    objects.read_dir().into_iter().flatten().flatten().any(|entry| entry.file_name().len() == 2)
}

/// Uploads for a hook whose lines were written without [`UPLOAD`]. `input` is git's list of refs.
pub fn upload_for_older_hook(
    checkout: &Checkout,
    remote: &[&str],
    input: &[u8],
) -> Result<(), Failure> {
    let hook = files::read(&PUSH_GUARD.locate(checkout)?.1)?.unwrap_or_default();
    let hook = text::decode(&hook);
    let uploads = ["git lfs ", "git-lfs "].iter().any(|call| hook.contains(call));
    let repo = checkout.repo();
    let shares_a_store =
        || repo.config("lfs.storage").is_some() && repo.run(["lfs", "version"]).is_ok();
    if uploads
        || !hook.contains("# >>> forewarn guard")
        || !(has_objects(checkout) || shares_a_store())
    {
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
