//! On Linux, links the programs so that a hook starts quickly although it is two of them.

#![expect(clippy::disallowed_methods, reason = "cargo speaks to a build script through variables")]

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The functions that hooks run. `cargo bench --bench speed -- --help` says how to refresh it.
const HOT_FUNCTIONS: &str = "shims/hot-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shims/bin");
    println!("cargo::rerun-if-changed={HOT_FUNCTIONS}");
    println!("cargo::rustc-check-cfg=cfg(bare_launcher)");
    let target = ["ARCH", "OS", "ENV"].map(|key| variable(&format!("CARGO_CFG_TARGET_{key}")));
    if !matches!(target.each_ref().map(String::as_str), ["x86_64" | "aarch64", "linux", "gnu"])
        || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
    {
        return Ok(());
    }
    // At a fixed address, a program has no pointers to adjust when it starts. Otherwise every hook
    // would pay for those of the command line, the MCP server and the grammars.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder linked in, there is one shared library less to load.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    // valgrind, which the profiling build is for, sees no allocation in a static program.
    if variable("PROFILE") == "release" && variable("DEBUG") == "false" {
        let folder = variable("OUT_DIR");
        for options in [static_c_library(folder.as_ref())?, hot_first(folder.as_ref())?] {
            if links_with(&options, folder.as_ref())? {
                for option in options {
                    println!("cargo::rustc-link-arg-bin=forewarn={option}");
                }
            }
        }
    }
    println!("cargo::rustc-cfg=bare_launcher");
    for entry in fs::read_dir("shims/bin")? {
        if let Some(host) = entry?.file_name().to_string_lossy().strip_suffix(".rs") {
            // Nothing unwinds here, and the code for that would be 95% of the file.
            let options =
                "-Wl,--no-dynamic-linker,--entry=forewarn_start,--defsym=rust_eh_personality=0";
            println!("cargo::rustc-link-arg-bin=forewarn-{host}={options}");
        }
    }
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Loading the C library takes a fifth of a warm hook. `crt-static` cannot be asked for from here,
/// so the linker is shown scripts that lead to the archives, under the shared libraries' names.
fn static_c_library(folder: &Path) -> io::Result<Vec<String>> {
    let archives = [("c", "-l:libc.a -lgcc -lgcc_eh"), ("m", "-l:libm.a"), ("gcc_s", "-lgcc_eh")];
    for (name, archives) in archives {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})"))?;
    }
    Ok(vec![format!("-L{}", folder.display()), "-static".into()])
}

/// A hook runs a twentieth of the code. Scattered, that has Linux map more than half of it, which
/// takes as long as an empty process. A name that is out of date only loses its place.
fn hot_first(folder: &Path) -> io::Result<Vec<String>> {
    let (names, script) = (fs::read_to_string(HOT_FUNCTIONS)?, folder.join("hot.ld"));
    let sections: Vec<_> =
        names.lines().map(|name| format!("*(.text.{name} .text.unlikely.{name})")).collect();
    let sections = sections.join("\n");
    fs::write(
        &script,
        format!("SECTIONS {{ .text.hot : {{ {sections} }} }} INSERT BEFORE .text;"),
    )?;
    Ok(vec![format!("-T{}", script.display())])
}

/// Not every system has the archives, and not every linker reads scripts.
fn links_with(options: &[String], folder: &Path) -> io::Result<bool> {
    let source = folder.join("empty.rs");
    fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(source).arg("--out-dir").arg(folder).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg("-Clink-arg=-no-pie");
    rustc.args(options.iter().map(|option| format!("-Clink-arg={option}")));
    Ok(rustc.output()?.status.success())
}
