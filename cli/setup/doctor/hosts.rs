//! For each host: its config, its shim, its trust, and what its hook last did.

use std::path::Path;

use forewarn_core::{Checkout, text};
use forewarn_shims::{Holder, HookEntry, Installation, TrustStatus};
use jiff::SignedDuration;

use super::settings::HostSettings;
use super::{Diagnosis, Notes, ago, replay};
use crate::failure::Failure;
use crate::setup::hook_entries::{HookEntries, is_posix_only};
use crate::setup::programs;
use crate::setup::site::{Site, objection};
use crate::setup::targets::Hooks;

const FAILURES_MATTER_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// `sites` has the project first, if there is one.
pub fn check(sites: &[Site<'_>], diagnosis: &mut Diagnosis) {
    let Some(&nearest) = sites.first() else { return };
    let mut any_set_up = false;
    for hooks in Hooks::all() {
        let mut notes = diagnosis.on(hooks.name());
        let settings = HostSettings { host: hooks.host, nearest };
        if hooks.is_guest() {
            for &site in sites {
                check_guest(hooks, site, &mut notes);
            }
            continue;
        }
        let mut is_set_up = false;
        for &site in sites {
            match check_config(hooks, site, &settings, &mut notes) {
                Ok(has_entries) => is_set_up |= has_entries,
                Err(failure) => {
                    notes.failed(failure);
                    is_set_up = true;
                }
            }
        }
        is_set_up |=
            sites.last().is_some_and(|&user| check_plugin(hooks, user, &settings, &mut notes));
        if let Some(checkout) = nearest.checkout().filter(|_| is_set_up) {
            check_activity(hooks, checkout, &mut notes);
        } else if !is_set_up && hooks.is_default() && nearest.uses(hooks.host) {
            let fix = format!("run {}", nearest.install_command(hooks.name()));
            notes.warn(
                format!("{} seems to be in use, but has no forewarn hooks", hooks.title()),
                fix,
            );
        }
        any_set_up |= is_set_up;
    }
    if !any_set_up {
        let fix = format!("run {}", nearest.install_command("HOST"));
        diagnosis
            .on("hosts")
            .dead("no host runs forewarn's hooks, so no agent is told anything", fix);
    }
}

/// Returns whether the config at `site` has our entries.
fn check_config(
    hooks: Hooks,
    site: Site<'_>,
    settings: &HostSettings<'_>,
    notes: &mut Notes<'_>,
) -> Result<bool, Failure> {
    let Ok((file, mut entries)) = site.hook_config(hooks) else { return Ok(false) };
    let mut plan = site.plan();
    let (name, bytes) = (plan.name(&file), plan.content(&file)?);
    let config = text::decode(&bytes);
    if !config.contains(hooks.host.binary) {
        return Ok(false);
    }
    if let Some(cause) = objection(entries.file, &bytes) {
        notes.dead(format!("{} cannot read {name}", hooks.title()), format!("correct it. {cause}"));
        return Ok(true);
    }
    let installed = entries.installed(&config);
    let reinstall = format!("run {}", site.install_command(hooks.name()));
    let Some(edit) = edit_command(hooks, &installed) else {
        notes.dead(format!("{name} has none of forewarn's own entries for edits"), reinstall);
        return Ok(true);
    };
    let program = entries.program_in(&edit).unwrap_or_default();
    if site.checkout().is_none() {
        entries.program = Some(program.clone()).filter(|program| Path::new(program).is_absolute());
    }
    if plan.is_current(&file, &entries)? {
        notes.ok(format!("{name} has the hooks"));
    } else {
        let events = entries.outdated(&config).join(", ");
        let finding = format!("the hooks in {name} differ from this version's: {events}");
        notes.warn(finding.trim_end_matches([':', ' ']), &reinstall);
    }
    if let Some(old) = installed.iter().find(|entry| is_posix_only(&entry.command)) {
        let command = text::clipped(&old.command, 200);
        notes.warn(
            format!("{name} has the old command `{command}`, which fails on Windows"),
            &reinstall,
        );
    }
    // A project may be set up for a host that only a teammate uses.
    if Site::user(site.environment()).is_ok_and(|user| user.uses(hooks.host)) {
        let holder = if site.checkout().is_some() { Holder::Project } else { Holder::User(file) };
        check_consent(settings, &Installation { holder, entries: installed }, notes);
    }
    check_shim(hooks, site, &entries, &edit, notes);
    Ok(true)
}

/// Its entries were checked for the dialect that owns them, which leaves the trial of its payload.
fn check_guest(hooks: Hooks, site: Site<'_>, notes: &mut Notes<'_>) {
    let Ok((file, entries)) = site.hook_config(hooks) else { return };
    let config = site.plan().content(&file).unwrap_or_default();
    if let Some(edit) = edit_command(hooks, &entries.installed(&text::decode(&config))) {
        check_shim(hooks, site, &entries, &edit, notes);
    }
}

/// Returns whether our plugin is enabled. It holds the same entries as a project's config.
fn check_plugin(
    hooks: Hooks,
    site: Site<'_>,
    settings: &HostSettings<'_>,
    notes: &mut Notes<'_>,
) -> bool {
    let plugin = (hooks.host.enabled_plugin)(settings);
    let (Some(name), Ok((_, entries))) = (plugin, site.hook_config(hooks)) else { return false };
    notes.ok(format!("the plugin {name} is enabled"));
    let installed = entries.installed(hooks.dialect.config);
    let edit = edit_command(hooks, &installed);
    check_consent(
        settings,
        &Installation { holder: Holder::Plugin(name), entries: installed },
        notes,
    );
    if let Some(edit) = edit {
        check_shim(hooks, site, &entries, &edit, notes);
    }
    true
}

/// The command that runs before an edit.
fn edit_command(hooks: Hooks, installed: &[HookEntry]) -> Option<String> {
    let entry = installed.iter().find(|one| one.event == hooks.dialect.sample_edit.0)?;
    Some(entry.command.clone())
}

fn check_consent(settings: &HostSettings<'_>, installation: &Installation, notes: &mut Notes<'_>) {
    for trust in (settings.host.trust)(settings, installation) {
        match trust {
            TrustStatus::Given(finding) => notes.ok(finding),
            TrustStatus::Unknown { finding, fix } => notes.warn(finding, fix),
            TrustStatus::Withheld { finding, fix } => notes.dead(finding, fix),
        }
    }
}

fn check_shim(
    hooks: Hooks,
    site: Site<'_>,
    entries: &HookEntries,
    command: &str,
    notes: &mut Notes<'_>,
) {
    let reinstall = format!("run {}", site.install_command(hooks.name()));
    // A project's config may come from a stranger, so only our own command is ever run from it.
    if site.checkout().is_some() && !entries.commands().iter().any(|ours| ours == command) {
        return notes
            .warn("the project's command was not tried, as it is not the one we write", reinstall);
    }
    let program = entries.program_in(command).unwrap_or_default();
    if program == hooks.host.binary && programs::on_path(&program, site.environment()).is_none() {
        let fix = "install forewarn, and put the folder that holds it on the PATH";
        return notes.dead(format!("{program} is not on the PATH"), fix);
    }
    if program != hooks.host.binary && !programs::is_executable(Path::new(&program)) {
        return notes.dead(format!("{program} is not there any more"), reinstall);
    }
    if programs::on_path("sh", site.environment()).is_none() {
        let fix = "run this from a shell that has one, such as Git Bash";
        return notes.warn("no trial edit was made, as there is no `sh` on the PATH", fix);
    }
    match replay::edit_under_a_reversal(command, hooks.dialect, site.environment()) {
        Ok(()) => notes.ok(format!("{program} warned of a reversal in a trial edit")),
        Err(cause) => notes.dead(
            format!("{program} failed a trial edit: {cause}"),
            format!("install forewarn again, then {reinstall}"),
        ),
    }
}

fn check_activity(hooks: Hooks, checkout: &Checkout, notes: &mut Notes<'_>) {
    let environment = checkout.environment();
    let activity = checkout.host_activity(hooks.host.name);
    match activity.last_fired {
        Some(at) => notes.ok(format!("last ran {}", ago(at, environment))),
        None => notes.warn(
            "has never run in this repository",
            format!("ask the agent to read a file here. {}", hooks.host.after_install.join(" ")),
        ),
    }
    if let Some(failure) = activity.last_failure {
        let message = format!("last failed {}: {}", ago(failure.at, environment), failure.message);
        if environment.now().duration_since(failure.at) > FAILURES_MATTER_FOR {
            return notes.ok(message);
        }
        notes.warn(
            message,
            "run `forewarn stale`, which names a fault in the repository and its fix",
        );
    }
}
