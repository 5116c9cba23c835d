//! The server's input. rmcp gives up on a call five seconds after the input ends, and a script
//! that pipes in its requests ends it at once.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};
use tokio::sync::Mutex;

/// `input`, whose end is held back until every call has had its `turn`.
pub fn open_while_busy<R: AsyncRead>(input: R, turn: Arc<Mutex<()>>) -> impl AsyncRead {
    let idle = async move {
        // The last call must join the queue first.
        tokio::task::yield_now().await;
        drop(turn.lock().await);
    };
    input.chain(EndsAfter(Some(Box::pin(idle))))
}

struct EndsAfter<F>(Option<Pin<Box<F>>>);

impl<F: Future<Output = ()>> AsyncRead for EndsAfter<F> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        _: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if let Some(wait) = &mut self.0 {
            ready!(wait.as_mut().poll(context));
            self.0 = None;
        }
        Poll::Ready(Ok(()))
    }
}
