//! What trailstone's installer leaves behind. Beside ours, it tells an agent everything twice.

use std::path::PathBuf;

use forewarn_core::RepoPath;

use super::git_hook::PUSH_GUARD;
use super::hook_entries;
use super::plan::{Part, Plan};
use super::rules::Block;
use super::site::Site;
use super::targets::Hooks;

const NAME: &str = "trailstone";
const RULES: Block<'_> = Block { name: "trailstone:rules", text: "" };

/// One of trailstone's parts, which we only ever remove.
enum Leftover {
    Entries(Option<&'static str>),
    PushHook,
    Rules,
    CursorRules,
}

fn is_hook_command(command: &str) -> bool {
    let is_wrapper = [".sh", ".cmd"].iter().any(|end| command.ends_with(&format!("{NAME}{end}")));
    let is_alone = !command.contains([';', '&', '|', '\n']);
    is_alone && (is_wrapper || command.contains(NAME) && command.ends_with(" hook"))
}

impl Part for Leftover {
    fn add(&self, text: &str) -> Result<String, String> {
        Ok(text.to_owned())
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        if !text.contains(NAME) {
            return Ok(text.to_owned());
        }
        match self {
            Self::Entries(key) => hook_entries::without(text, *key, &is_hook_command, &[]),
            Self::Rules => RULES.remove(text),
            Self::CursorRules => {
                let rest = RULES.remove(text)?;
                let is_front_matter = rest != text && rest.trim_end().ends_with("\n---");
                Ok(if is_front_matter { String::new() } else { rest })
            }
            // A script that does more than call trailstone is the user's.
            Self::PushHook => {
                let rest = PUSH_GUARD.part().remove(text)?;
                let commands: Vec<_> = rest
                    .lines()
                    .filter(|line| !line.is_empty() && !line.starts_with('#'))
                    .collect();
                let [line] = commands[..] else { return Ok(text.to_owned()) };
                let is_theirs = line.contains(NAME)
                    && line.ends_with(" stale")
                    && !line.contains([';', '&', '|']);
                Ok(if is_theirs {
                    text.replacen(&format!("{line}\n"), "", 1)
                } else {
                    text.to_owned()
                })
            }
        }
    }
}

/// Each file at `site` that holds a part of trailstone, with that part.
pub fn leftovers(site: Site<'_>, plan: &mut Plan) -> Vec<(PathBuf, impl Part + use<>)> {
    let mut found = Vec::new();
    for hooks in Hooks::all() {
        let config = site.hook_file(hooks);
        let file = site.file(hooks.host, config.path);
        found.extend(file.map(|file| (file, Leftover::Entries(config.key))));
    }
    if let Some(checkout) = site.checkout() {
        found.extend(PUSH_GUARD.own_file(checkout).map(|file| (file, Leftover::PushHook)));
        let rules = [
            ("AGENTS.md", Leftover::Rules),
            (".cursor/rules/trailstone.mdc", Leftover::CursorRules),
        ];
        for (path, part) in rules {
            found.extend(checkout.file(&RepoPath::new(path)).map(|file| (file, part)));
        }
    }
    found.retain(|(file, part)| plan.holds(file, part).unwrap_or(false));
    found
}

/// Where trailstone is still set up at `site`, and the command that removes it.
pub fn offer(site: Site<'_>, plan: &mut Plan) -> Option<(String, String)> {
    let files: Vec<_> = leftovers(site, plan).iter().map(|(file, _)| plan.name(file)).collect();
    let finding = format!("trailstone is still set up in {}", files.join(", "));
    (!files.is_empty()).then(|| (finding, site.install_command("--replace-trailstone")))
}
