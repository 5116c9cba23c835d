//! Whether a host would run the hooks, read from the files in which it keeps the user's consent.

use std::path::{Path, PathBuf};

use forewarn_core::{Checkout, files, text};
use serde_json::Value;

use super::Notes;
use crate::setup::hook_entries::Installed;
use crate::setup::json;
use crate::setup::mcp_entry::parse_toml;
use crate::setup::site::Site;
use crate::setup::targets::Hooks;

const CLAUDE_SETTINGS: [&str; 2] = [".claude/settings.local.json", ".claude/settings.json"];
const CODEX_CONFIG: &str = ".codex/config.toml";

fn is_enabled(table: &toml_edit::Item) -> bool {
    table.get("enabled").and_then(toml_edit::Item::as_bool) != Some(false)
}

/// One config of ours, and the repository in which it is to run.
pub struct Subject<'a> {
    pub hooks: Hooks,
    pub site: Site<'a>,
    pub checkout: Option<&'a Checkout>,
    /// The name of the plugin that holds the config, if one does.
    pub plugin: Option<String>,
}

impl Subject<'_> {
    pub fn check(&self, installed: &[Installed], notes: &mut Notes<'_>) {
        match self.hooks.host.name {
            "claude-code" => self.claude_code(notes),
            "codex" => self.codex(installed, notes),
            "gemini" => self.gemini(notes),
            "copilot" => self.copilot(notes),
            _ => {}
        }
    }

    /// Such as `forewarn@MARKETPLACE`.
    pub fn enabled_plugin(&self) -> Option<String> {
        let is_ours = |name: &str| name.starts_with("forewarn@");
        match self.hooks.host.name {
            "claude-code" => {
                let configs = self.configs(&CLAUDE_SETTINGS, CLAUDE_SETTINGS[1]);
                let mut plugins =
                    configs.iter().filter_map(|one| one["enabledPlugins"].as_object()).flatten();
                let (name, is_enabled) = plugins.find(|(name, _)| is_ours(name))?;
                (*is_enabled == true).then(|| name.clone())
            }
            "codex" => {
                let config = self.at_home(CODEX_CONFIG);
                let config = parse_toml(&config).ok()?;
                let mut plugins = config.get("plugins")?.as_table_like()?.iter();
                let (name, _) =
                    plugins.find(|(name, plugin)| is_ours(name) && is_enabled(plugin))?;
                Some(name.to_owned())
            }
            _ => None,
        }
    }

    fn text(&self, site: Option<Site<'_>>, path: &str) -> String {
        let bytes =
            site.and_then(|site| files::read(&site.file(self.hooks.host, path).ok()?).ok()?);
        text::decode(&bytes.unwrap_or_default()).into_owned()
    }

    fn at_home(&self, path: &str) -> String {
        self.text(Site::user(self.site.environment()).ok(), path)
    }

    /// The project's files and then the user's: an earlier one overrules a later one.
    fn configs(&self, project: &[&str], user: &str) -> Vec<Value> {
        let texts = project.iter().map(|path| self.text(self.checkout.map(Site::Project), path));
        texts.chain([self.at_home(user)]).filter_map(|text| json::read(&text)).collect()
    }

    fn setting(&self, project: &[&str], user: &str, pointer: &str) -> Value {
        let configs = self.configs(project, user);
        configs.iter().find_map(|config| config.pointer(pointer).cloned()).unwrap_or_default()
    }

    fn claude_code(&self, notes: &mut Notes<'_>) {
        if self.setting(&CLAUDE_SETTINGS, CLAUDE_SETTINGS[1], "/disableAllHooks") == true {
            notes.dead(
                "Claude Code's settings turn all hooks off",
                "remove `disableAllHooks` from them",
            );
        }
    }

    fn codex(&self, installed: &[Installed], notes: &mut Notes<'_>) {
        let config = self.at_home(CODEX_CONFIG);
        let config = match parse_toml(&config) {
            Ok(config) => config,
            Err(cause) => {
                return notes.dead(
                    format!("Codex cannot read its config.toml: {cause}"),
                    "correct that file",
                );
            }
        };
        let path = self.site.hook_file(self.hooks).path;
        let mut file = self.site.file(self.hooks.host, path).unwrap_or_default();
        if let Some(checkout) = self.site.checkout() {
            // A linked worktree has the main checkout's hooks and trust.
            let main = checkout.repo().worktrees().ok().and_then(|all| all.into_iter().next());
            let main = main.map_or_else(|| checkout.root().to_owned(), |main| main.root);
            file = files::real_path(&main.join(path));
            let level = |root: &Path| {
                config.get("projects")?.get(root.to_str()?)?.get("trust_level")?.as_str()
            };
            if level(checkout.root()).or_else(|| level(&main)) != Some("trusted") {
                notes.dead(
                    "Codex does not trust this project",
                    "start Codex here and trust the folder",
                );
            }
        }
        let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
        let is_approved = |entry: &&Installed| {
            let (group, index) = entry.position;
            let ending = format!(":{}:{group}:{index}", entry.event.to_lowercase());
            states.iter().flat_map(|states| states.iter()).any(|(key, state)| {
                let place = key.rsplitn(4, ':').last().unwrap_or_default();
                let is_in_this_config = match &self.plugin {
                    Some(plugin) => place.split(':').next() == Some(plugin),
                    None => files::real_path(Path::new(place)) == file,
                };
                key.replace('_', "").ends_with(&ending)
                    && is_in_this_config
                    && state.get("trusted_hash").is_some()
                    && is_enabled(state)
            })
        };
        let waiting: Vec<_> = installed
            .iter()
            .filter(|one| !is_approved(one))
            .map(|one| one.event.as_str())
            .collect();
        if waiting.is_empty() {
            notes.ok("Codex has an approval for each hook");
        } else {
            let message =
                format!("Codex skips the hooks that are not approved: {}", waiting.join(", "));
            notes.dead(message, "approve them with /hooks in Codex");
        }
    }

    fn gemini(&self, notes: &mut Notes<'_>) {
        let settings = ".gemini/settings.json";
        let setting = |pointer| self.setting(&[settings], settings, pointer);
        let is_listed = setting("/hooksConfig/disabled")
            .as_array()
            .is_some_and(|names| names.contains(&"forewarn".into()));
        if is_listed || setting("/hooksConfig/enabled") == false {
            notes.dead("Gemini CLI's settings turn the hooks off", "correct `hooksConfig` in them");
        }
        let Some(root) = self.checkout.map(Checkout::root) else { return };
        let is_waived = self.setting(&[], settings, "/security/folderTrust/enabled") == false
            || self.site.environment().var("GEMINI_CLI_TRUST_WORKSPACE") == Some("true");
        let rules = json::read(&self.at_home(".gemini/trustedFolders.json")).unwrap_or_default();
        let covering = rules.as_object().into_iter().flatten().filter(|(folder, rule)| {
            let folder = files::real_path(Path::new(folder));
            root.starts_with(folder.parent().filter(|_| *rule == "TRUST_PARENT").unwrap_or(&folder))
        });
        let nearest = covering.max_by_key(|(folder, _)| folder.len());
        if is_waived || nearest.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST") {
            notes.ok("Gemini CLI trusts this folder");
        } else {
            notes.dead(
                "Gemini CLI runs no hook in a folder that it does not trust",
                "start it here and trust the folder",
            );
        }
    }

    fn copilot(&self, notes: &mut Notes<'_>) {
        let project = [".github/copilot/settings.local.json", ".github/copilot/settings.json"];
        if self.setting(&project, ".copilot/settings.json", "/disableAllHooks") == true {
            notes.dead(
                "Copilot CLI's settings turn all hooks off",
                "remove `disableAllHooks` from them",
            );
        }
        let Some(root) = self.site.checkout().map(Checkout::root) else { return };
        let folders = self.setting(&[], ".copilot/config.json", "/trustedFolders");
        let folders: Vec<PathBuf> = serde_json::from_value(folders).unwrap_or_default();
        if folders.iter().any(|folder| root.starts_with(files::real_path(folder))) {
            notes.ok("Copilot CLI trusts this folder");
        } else {
            // Trust can also be given for one session, which leaves no record.
            notes.warn(
                "Copilot CLI has no lasting trust in this folder, and skips its hooks without",
                "start it here and trust the folder",
            );
        }
    }
}
