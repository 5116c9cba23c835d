//! Hosts that load a plugin file of ours, which calls `forewarn hook`.

use crate::hooks::agent::governed;
use crate::support::binaries;

const PLUGIN: &str = ".opencode/plugins/forewarn.ts";

#[test]
fn a_reformatted_plugin_is_left_alone_and_an_old_one_is_replaced() {
    let repo = governed().0;
    repo.forewarn(["install", "opencode"]).exits(0);
    let shipped = repo.read(PLUGIN);
    let reformatted = format!("\u{feff}{}", shipped.replace('"', "'").replace(";\n", "\r\n"));
    repo.write(PLUGIN, &reformatted);
    repo.forewarn(["install", "opencode"]).exits(0);
    assert_eq!(repo.read(PLUGIN), reformatted);

    repo.write(PLUGIN, shipped.replace("batch-end", "an-old-event"));
    assert!(repo.forewarn(["doctor", "--json"]).stdout.contains("differ from this version's"));
    repo.forewarn(["install", "opencode"]).exits(0);
    assert_eq!(repo.read(PLUGIN), shipped);
}

#[test]
fn someone_elses_file_of_that_name_is_neither_replaced_nor_removed() {
    let repo = governed().0;
    repo.write(PLUGIN, "// My own forewarn plugin.\n");
    assert!(repo.forewarn(["install", "opencode"]).exits(2).stderr.contains(PLUGIN));
    repo.forewarn(["uninstall"]).exits(0);
    assert_eq!(repo.read(PLUGIN), "// My own forewarn plugin.\n");
}

#[test]
fn the_users_plugin_names_the_program_by_its_path() {
    let repo = governed().0;
    repo.forewarn(["install", "--user", "pi"]).exits(0);
    let plugin = std::fs::read_to_string(repo.home.join(".pi/agent/extensions/forewarn.ts"));
    let line = format!("const PROGRAM = \"{}\";", binaries().join("forewarn").display());
    assert!(plugin.unwrap().contains(&line));
}
