//! Opening a file in the editor that git would use.

use std::path::Path;

use forewarn_core::{Checkout, files, text};

use crate::failure::Failure;

/// Editors that take `+LINE`. Others would open a file of that name.
const TAKES_LINE: [&str; 8] = ["emacs", "emacsclient", "kak", "micro", "nano", "nvim", "vi", "vim"];

/// Waits for the editor to end, and says whether the file changed. `file` is absolute.
pub fn edit(checkout: &Checkout, file: &Path, line: usize) -> Result<bool, Failure> {
    let failure = |cause: String| {
        Failure::new(cause)
            .with_hint("choose an editor with `git config --global core.editor NAME`")
    };
    let setting = checkout.repo().run(["var", "GIT_EDITOR"]).unwrap_or_default();
    let words = shell_words::split(&text::decode(&setting)).unwrap_or_default();
    let (program, options) =
        words.split_first().ok_or_else(|| failure("no editor is set".into()))?;

    let mut editor = checkout.environment().command(program);
    editor.args(options);
    if Path::new(program).file_stem().is_some_and(|name| TAKES_LINE.iter().any(|one| name == *one))
    {
        editor.arg(format!("+{line}"));
    }
    let before = files::read(file)?;
    editor
        .arg(file)
        .status()
        .map_err(|error| failure(format!("cannot start {program}: {error}")))?;
    Ok(files::read(file)? != before)
}
