//! A network namespace with nothing but loopback, so that no host can reach its vendor.

use std::process::ExitCode;

use forewarn_core::Environment;

const ENTERED: &str = "FOREWARN_IN_NAMESPACE";

pub fn is_entered() -> bool {
    Environment::of_process().var(ENTERED).is_some()
}

pub fn run_again_inside() -> ExitCode {
    let mut unshare = Environment::of_process().with(ENTERED, "1").command("unshare");
    let script = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#;
    unshare.args(["--map-root-user", "--net", "sh", "-c", script, "sh"]);
    unshare.arg(std::env::current_exe().unwrap()).args(std::env::args_os().skip(1));
    let status = unshare.status().expect("these tests need `unshare`, from util-linux");
    if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Asks the kernel, since anyone can set a variable.
pub fn assert_only_loopback() {
    let table = std::fs::read_to_string("/proc/self/net/dev").unwrap();
    let interfaces: Vec<_> =
        table.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
    assert_eq!(interfaces, ["lo"], "a host may only start where loopback is the only network");
}
