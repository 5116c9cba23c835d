//! Every dependency is used, and may be shipped.

use forewarn_core::Environment;
use serde_json::Value;

use super::{code, in_project, names};

const LICENCES: [&str; 13] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unicode-DFS-2016",
    "Unlicense",
    "Zlib",
];

fn cargo(args: &[&str]) -> String {
    let output = Environment::of_process()
        .command(env!("CARGO"))
        .current_dir(in_project(""))
        .args(args)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_dependency_is_named_by_the_code_that_declares_it() {
    let metadata: Value =
        serde_json::from_str(&cargo(&["metadata", "--no-deps", "--format-version=1"])).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        for dependency in package["dependencies"].as_array().unwrap() {
            let folders: &[&str] =
                match (package["name"] == "forewarn", dependency["kind"] == "dev") {
                    (false, _) if package["name"] == "forewarn-core" => &["core"],
                    (false, _) if package["name"] == "forewarn-syntax" => &["syntax"],
                    (false, _) => &["formats"],
                    (true, false) => &["cli", "shims", "conformance/runner"],
                    (true, true) => &["cli", "shims", "conformance", "tests", "benches"],
                };
            let name = dependency["rename"]
                .as_str()
                .or(dependency["name"].as_str())
                .unwrap()
                .replace('-', "_");
            let is_used =
                folders.iter().flat_map(|folder| code(folder)).any(|(_, text)| names(&text, &name));
            // A test only reads the SARIF schema that this one ships.
            assert!(is_used || name == "serde_sarif", "{} does not use {name}", package["name"]);
        }
    }
}

#[test]
fn everything_that_is_linked_has_a_permissive_licence() {
    let tree = cargo(&[
        "tree",
        "--locked",
        "--offline",
        "--edges=normal",
        "--prefix=none",
        "--format={p}|{l}",
    ]);
    assert!(tree.lines().count() > 100);
    for line in tree.lines().filter(|line| !line.is_empty()) {
        let expression = line
            .split_once('|')
            .unwrap()
            .1
            .trim_end_matches(" (*)")
            .replace(['(', ')'], "")
            .replace('/', " OR ");
        let has_a_choice =
            |part: &str| part.split(" OR ").any(|licence| LICENCES.contains(&licence.trim()));
        assert!(expression.split(" AND ").all(has_a_choice), "{line}");
    }
}
