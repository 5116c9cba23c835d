//! Runs a hook as a host does: a payload in, a reply out, under a timeout.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

/// Far beyond any host's cap. The rest is not read.
const MAX_OUTPUT: u64 = 1 << 20;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Output {
    /// The exit status, or null if the program was killed.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub timed_out: bool,
}

pub struct Input {
    pub bytes: Vec<u8>,
    pub stays_open: bool,
}

pub fn call(mut command: Command, input: Input, timeout: Duration) -> io::Result<Output> {
    let started = Instant::now();
    let time_left = || timeout.saturating_sub(started.elapsed());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;

    let stdin = child.stdin.take();
    // An open stdin is the thread's result, so it closes when this handle is dropped.
    let _writer = thread::spawn(move || {
        let mut stdin = stdin?;
        stdin.write_all(&input.bytes).ok();
        input.stays_open.then_some(stdin)
    });
    let streams = [drain(child.stdout.take()), drain(child.stderr.take())];
    let [stdout, stderr] = streams.map(|stream| stream.recv_timeout(time_left()).ok());

    while child.try_wait()?.is_none() && !time_left().is_zero() {
        thread::sleep(Duration::from_millis(1));
    }
    let timed_out = child.try_wait()?.is_none() || stdout.is_none() || stderr.is_none();
    child.kill()?;
    let (stdout, stderr) = (stdout.unwrap_or_default(), stderr.unwrap_or_default());
    Ok(Output { status: child.wait()?.code(), stdout, stderr, timed_out })
}

fn drain(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        stream?.take(MAX_OUTPUT).read_to_end(&mut bytes).ok();
        sender.send(String::from_utf8_lossy(&bytes).into_owned()).ok()
    });
    receiver
}
