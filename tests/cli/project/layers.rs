//! Imports point one way.

use super::{code, names};

/// The engine's modules from the top down, each with the types that `lib.rs` re-exports from it.
const LAYERS: [(&str, &[&str]); 11] = [
    ("hooks", &[]),
    ("ops", &[]),
    ("analysis", &[]),
    ("activity", &[]),
    ("staleness", &[]),
    ("checkout", &["Checkout"]),
    ("decisions", &["DecisionSet"]),
    ("trailers", &[]),
    ("ledger", &[]),
    ("git", &[]),
    ("model", &[]),
];

#[test]
fn no_engine_module_names_one_above_it() {
    for (depth, (layer, _)) in LAYERS.iter().enumerate() {
        let sources = code(&format!("core/src/{layer}"));
        assert!(!sources.is_empty(), "{layer} is gone");
        for ((file, text), (above, types)) in sources
            .iter()
            .flat_map(|source| LAYERS[..depth].iter().map(move |above| (source, above)))
        {
            let module = format!("crate::{above}::");
            let is_named = text.contains(&module) || types.iter().any(|name| names(text, name));
            assert!(!is_named, "{} names {above}", file.display());
        }
    }
}

#[test]
fn what_the_commands_share_names_none_of_them() {
    for folder in ["page", "records", "review", "sandbox", "setup"] {
        for (file, text) in code(&format!("cli/{folder}")) {
            assert!(!text.contains("crate::commands"), "{}", file.display());
        }
    }
}

#[test]
fn only_the_git_module_names_gix() {
    for (file, text) in ["core/src", "formats/src", "shims", "cli"].into_iter().flat_map(code) {
        assert!(
            !names(&text, "gix") || file.parent().unwrap().ends_with("core/src/git"),
            "{}",
            file.display()
        );
    }
}

#[test]
fn shims_name_no_crate_of_the_command_line() {
    let manifest = std::fs::read_to_string(super::in_project("Cargo.toml")).unwrap();
    let section =
        manifest.split("# The command line only.\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let crates: Vec<_> =
        section.lines().map(|line| line.split(' ').next().unwrap().replace('-', "_")).collect();
    assert!(crates.iter().any(|name| name == "clap"));
    for (file, text) in code("shims") {
        for name in &crates {
            assert!(!text.contains(&format!("{name}::")), "{} names {name}", file.display());
        }
    }
}

#[test]
fn only_notices_name_a_command() {
    for (file, text) in code("core/src") {
        let is_notice = file.components().any(|name| name.as_os_str() == "hooks");
        assert!(is_notice || !text.contains("`forewarn "), "{}", file.display());
    }
}
