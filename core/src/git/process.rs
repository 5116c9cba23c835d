//! A child process that cannot outlast its deadline.

use std::io::{self, Read};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// A running program, read as its standard output. It is ended when this is dropped.
pub(super) struct Process {
    child: Child,
    deadline: Instant,
    output: Receiver<Vec<u8>>,
    errors: Receiver<Vec<u8>>,
    chunk: io::Cursor<Vec<u8>>,
}

impl Process {
    pub fn start(command: &mut Command, deadline: Instant) -> Result<Self> {
        if Instant::now() >= deadline {
            return Err(Error::Deadline);
        }
        let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(Error::io("run", "git".as_ref()))?;
        let (output, errors) = (drain(child.stdout.take()), drain(child.stderr.take()));
        Ok(Self { child, deadline, output, errors, chunk: io::Cursor::default() })
    }

    pub fn input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    /// Waits for the end. What was read is complete only if this succeeds.
    pub fn finish(mut self) -> Result<()> {
        let mut pause = Duration::from_micros(20);
        let status = loop {
            if self.time_left().is_zero() {
                return Err(Error::Deadline);
            }
            match self.child.try_wait().map_err(Error::io("run", "git".as_ref()))? {
                Some(status) => break status,
                None => thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(10));
        };
        if status.success() {
            return Ok(());
        }
        let said = std::iter::from_fn(|| self.errors.recv_timeout(self.time_left()).ok());
        let said: Vec<_> = said.flatten().collect();
        Err(Error::Git(String::from_utf8_lossy(&said).trim().to_owned()))
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            match self.output.recv_timeout(self.time_left()) {
                Ok(chunk) => self.chunk = io::Cursor::new(chunk),
                Err(RecvTimeoutError::Disconnected) => {}
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
            }
        }
        self.chunk.read(buffer)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Reads on another thread: a filter that git started keeps the pipe open after git is ended.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, chunks) = mpsc::channel();
    if let Some(mut pipe) = pipe {
        thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
    }
    chunks
}
