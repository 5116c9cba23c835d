//! The shell text of a hook: our lines, and a wrapper for a hook that cannot take them.

use std::path::{Path, PathBuf};

use forewarn_core::files;

use super::{GitHook, lfs};
use crate::setup::marked::{Markers, spliced};
use crate::setup::plan::Part;
use crate::setup::programs;

const SHEBANG: &str = "#!/bin/sh\n";
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// Added to the name of the hooks folder. A hook that we cannot edit moves there, which keeps its
/// name and its depth: many find their task from the one and the repository from the other.
const PARKING: &str = ".before-forewarn";

/// Whether `file` is absent, or a shell script that git runs and that is no link to another file.
pub fn is_plain_script(file: &Path) -> bool {
    if file.symlink_metadata().is_err() {
        return true;
    }
    if file.is_symlink() || !programs::is_executable(file) {
        return false;
    }
    let bytes = files::read(file).ok().flatten();
    let Some(script) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else { return false };
    let interpreter = script.lines().next().and_then(|line| line.strip_prefix("#!"));
    !script.contains(['\0', '\r'])
        && interpreter.is_none_or(|line| line.split([' ', '/']).any(|word| SHELLS.contains(&word)))
}

pub fn parked(file: &Path) -> PathBuf {
    let mut folder = file.parent().unwrap_or(file).as_os_str().to_owned();
    folder.push(PARKING);
    Path::new(&folder).join(file.file_name().unwrap_or_default())
}

/// Whether an install was killed after it had parked the hook, and left nothing to run it.
pub fn is_stranded(file: &Path) -> bool {
    file.symlink_metadata().is_err() && parked(file).exists()
}

/// Whether the place is free, and a link would lead to the same file from there.
pub fn can_park(file: &Path) -> bool {
    let leaves_the_folder = |target: PathBuf| target.is_absolute() || target.starts_with("..");
    parked(file).symlink_metadata().is_err() && file.read_link().map_or(true, leaves_the_folder)
}

/// The lines that call forewarn. They come first, since the rest of a hook may `exit` or `exec`.
pub struct Script {
    pub hook: GitHook,
    /// For git clients that lack the shell's PATH.
    pub fallback: Option<PathBuf>,
}

impl Script {
    fn markers(&self) -> Markers {
        let command = self.hook.command;
        Markers {
            open: format!("# >>> forewarn {command}"),
            close: format!("# <<< forewarn {command}"),
        }
    }

    pub fn block(&self) -> String {
        self.markers().around(&self.body(), "")
    }

    fn body(&self) -> String {
        let fallback = self.fallback.as_ref().map_or_else(
            || "true".to_owned(),
            |file| format!("printf %s {}", shell_words::quote(&file.to_string_lossy())),
        );
        let call = format!("\"$forewarn\" {} \"$@\" || exit", self.hook.command);
        let run = if self.hook.reads_input() {
            // The here-document gives the rest of the hook the input that we have used up.
            format!(
                "if forewarn_input=$(cat) && [ -n \"$forewarn_input\" ]; then\n  \
                 if [ -x \"$forewarn\" ]; then\n    \
                 printf '%s\\n' \"$forewarn_input\" | {call}\n  fi\n\
                 {}  exec <<FOREWARN\n$forewarn_input\nFOREWARN\nfi",
                lfs::UPLOAD
            )
        } else {
            format!("if [ -x \"$forewarn\" ]; then\n  {call}\nfi")
        };
        format!("forewarn=$(command -v forewarn || {fallback})\n{run}")
    }
}

impl Part for Script {
    fn add(&self, text: &str) -> Result<String, String> {
        let block = self.block();
        if let Some(range) = self.markers().find(text)? {
            return Ok(spliced(text, range, &block));
        }
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        Ok(if first.starts_with("#!") {
            format!("{first}\n{block}{rest}")
        } else {
            format!("{SHEBANG}{block}{text}")
        })
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        let Some(range) = self.markers().find(text)? else { return Ok(text.to_owned()) };
        Ok(Some(spliced(text, range, "")).filter(|rest| rest != SHEBANG).unwrap_or_default())
    }
}

/// A script that runs the parked hook.
pub struct Wrapper(pub GitHook);

impl Wrapper {
    pub fn text(&self) -> String {
        format!(
            "{SHEBANG}earlier=\"$(dirname \"$0\"){PARKING}/{}\"\n\
             if [ -x \"$earlier\" ]; then exec \"$earlier\" \"$@\"; fi\n",
            self.0.name
        )
    }
}

impl Part for Wrapper {
    fn add(&self, _text: &str) -> Result<String, String> {
        Ok(self.text())
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        Ok(text.replace(&self.text(), ""))
    }
}
