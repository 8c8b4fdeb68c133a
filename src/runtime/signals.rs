//! What the operating system asks of the dashboard.

pub use platform::{Signals, stop_until_resumed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    End,
    #[cfg(unix)]
    Interrupt,
    #[cfg(unix)]
    Suspend,
}

#[cfg(unix)]
mod platform {
    use std::io;

    use rustix::process::{self, kill_current_process_group};
    use tokio::signal::unix::{self, SignalKind};

    use super::Signal;

    pub struct Signals(Vec<(unix::Signal, Signal)>);

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            let ends = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()];
            let suspend = (SignalKind::from_raw(process::Signal::TSTP.as_raw()), Signal::Suspend);
            let kinds = ends
                .into_iter()
                .map(|kind| (kind, Signal::End))
                .chain([suspend, (SignalKind::interrupt(), Signal::Interrupt)]);
            kinds.map(|(kind, meaning)| Ok((unix::signal(kind)?, meaning))).collect::<Result<_, _>>().map(Self)
        }

        pub async fn next(&mut self) -> Signal {
            let waits = self.0.iter_mut().map(|(stream, meaning)| {
                Box::pin(async {
                    stream.recv().await;
                    *meaning
                })
            });
            futures_util::future::select_all(waits).await.0
        }
    }

    /// Stops the whole job, as Ctrl-Z does outside raw mode. `SIGTSTP` would only come back to our own handler.
    pub fn stop_until_resumed() -> io::Result<()> {
        Ok(kill_current_process_group(process::Signal::STOP)?)
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use tokio::signal::windows::{CtrlClose, ctrl_close};

    use super::Signal;

    pub struct Signals(CtrlClose);

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            ctrl_close().map(Self)
        }

        pub async fn next(&mut self) -> Signal {
            self.0.recv().await;
            Signal::End
        }
    }

    /// Windows has no job control.
    pub fn stop_until_resumed() -> io::Result<()> {
        Ok(())
    }
}
