//! Reading one JSON object from a stream that may never be closed.

use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

const MAX_BYTES: usize = 256 << 20;
/// Well within the ten seconds after which hosts give up on a hook.
const PATIENCE: Duration = Duration::from_secs(3);
const CHUNK_BYTES: usize = 16 << 10;
/// PowerShell sends one, and sometimes two.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Standard input, under a watch that ends when this is dropped.
pub(crate) struct Watched<F> {
    give_up: Option<F>,
    progress: Option<Sender<()>>,
}

impl<F: FnOnce() + Send + 'static> Watched<F> {
    /// `give_up` is called, on another thread, if nothing arrives for [`PATIENCE`].
    pub fn new(give_up: F) -> Self {
        Self { give_up: Some(give_up), progress: None }
    }
}

impl<F: FnOnce() + Send + 'static> Read for Watched<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A thread would cost every hook a tenth of its time, and few have to wait.
        if let Some(give_up) = self.give_up.take_if(|_| !has_input()) {
            let (progress, signs) = mpsc::channel();
            let watch = move || {
                let end =
                    std::iter::repeat_with(|| signs.recv_timeout(PATIENCE)).find_map(Result::err);
                if end == Some(RecvTimeoutError::Timeout) {
                    give_up();
                }
            };
            std::thread::Builder::new().spawn(watch).ok();
            self.progress = Some(progress);
        }
        let count = io::stdin().read(buffer)?;
        self.progress.as_ref().map(|progress| progress.send(()));
        Ok(count)
    }
}

#[cfg(unix)]
fn has_input() -> bool {
    rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn has_input() -> bool {
    false
}

/// The bytes of the first object, unparsed. Empty if the stream ends before one begins.
pub(crate) fn read_object(mut input: impl Read) -> io::Result<Vec<u8>> {
    let (mut object, mut frame, mut buffer) = (Vec::new(), Frame::default(), [0; CHUNK_BYTES]);
    loop {
        let mut chunk = match input.read(&mut buffer) {
            Ok(0) if object.is_empty() => return Ok(object),
            Ok(0) => return Err(io::Error::other("the payload is cut short")),
            Ok(count) => &buffer[..count],
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        if object.is_empty() {
            let is_filler =
                |byte: &&u8| byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(byte);
            chunk = &chunk[chunk.iter().take_while(is_filler).count()..];
            if chunk.first().is_some_and(|&first| first != b'{') {
                return Err(io::Error::other("the payload is not a JSON object"));
            }
        }
        let end = frame.end_in(chunk);
        object.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
        if end.is_some() {
            return Ok(object);
        }
        if object.len() > MAX_BYTES {
            return Err(io::Error::other(format!("the payload is over {} MiB", MAX_BYTES >> 20)));
        }
    }
}

/// Just enough of JSON to see where an object ends.
#[derive(Default)]
struct Frame {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
}

impl Frame {
    fn end_in(&mut self, chunk: &[u8]) -> Option<usize> {
        for (index, byte) in chunk.iter().enumerate() {
            match byte {
                _ if self.after_backslash => self.after_backslash = false,
                b'"' => self.in_string = !self.in_string,
                b'\\' => self.after_backslash = true,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string && self.depth == 1 => return Some(index + 1),
                b'}' if !self.in_string => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_ends_at_its_own_brace_wherever_the_stream_is_split() {
        let object = r#"{"a":"}\"{\\","b":{"c":[{}]}}"#;
        let stream = format!("\u{feff}\u{feff} {object}\r\n{{");
        for split in 0..stream.len() {
            let (head, tail) = stream.as_bytes().split_at(split);
            assert_eq!(read_object(head.chain(tail)).unwrap(), object.as_bytes());
        }
    }

    #[test]
    fn what_is_no_object_is_refused_without_reading_on() {
        assert!(read_object(io::repeat(b'x')).is_err());
        assert!(read_object(&b"{\"a\":"[..]).is_err());
    }
}
