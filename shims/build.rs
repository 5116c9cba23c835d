//! On Linux, links the programs so that a hook starts quickly although it is two of them.

#![expect(clippy::disallowed_methods, reason = "cargo speaks to a build script through variables")]

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shims/bin");
    println!("cargo::rustc-check-cfg=cfg(bare_launcher)");
    let target = ["ARCH", "OS", "ENV"]
        .map(|key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default());
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if !matches!(target.each_ref().map(String::as_str), ["x86_64" | "aarch64", "linux", "gnu"])
        || features.contains("crt-static")
    {
        return Ok(());
    }
    // At a fixed address, a program has no pointers to adjust when it starts. Otherwise every hook
    // would pay for those of the command line, the MCP server and the grammars.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder linked in, there is one shared library less to load.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        link_the_c_library_in()?;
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

/// Loading it takes a fifth of a warm hook. `crt-static` cannot be asked for from here, so the
/// linker is shown scripts that lead to the archives, under the names of the shared libraries.
fn link_the_c_library_in() -> io::Result<()> {
    let has_archive = |name: &str| {
        let found = Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output();
        found.is_ok_and(|found| found.stdout.starts_with(b"/"))
    };
    if env::var("HOST") != env::var("TARGET") || !["c", "m"].into_iter().all(has_archive) {
        return Ok(());
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for (name, archives) in
        [("c", "libc.a libgcc.a libgcc_eh.a"), ("m", "libm.a"), ("gcc_s", "libgcc_eh.a")]
    {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})"))?;
    }
    println!("cargo::rustc-link-arg-bin=forewarn=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bin=forewarn=-static");
    Ok(())
}
