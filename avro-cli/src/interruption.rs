//! Tidying up when the user stops the program.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io, process, thread};

use parking_lot::Mutex;

use crate::failure::{At, Result};

/// A file that is removed when this is dropped, or when the program is interrupted.
pub(crate) struct Litter(Arc<Mutex<Option<PathBuf>>>);

impl Litter {
    /// Starts to watch for signals, and only then has `create` make the file.
    pub(crate) fn create<T>(create: impl FnOnce() -> Result<(T, PathBuf)>) -> Result<(T, Self)> {
        let litter = Self(Arc::default());
        let mut path = litter.0.lock();
        watch(Self(litter.0.clone())).at("cannot watch for signals")?;
        let (created, at) = create()?;
        *path = Some(at);
        drop(path);
        Ok((created, litter))
    }

    /// Keeps the file, under another name.
    pub(crate) fn rename(self, to: &std::path::Path) -> io::Result<()> {
        let mut path = self.0.lock();
        path.iter().try_for_each(|path| fs::rename(path, to))?;
        *path = None;
        Ok(())
    }
}

impl Drop for Litter {
    fn drop(&mut self) {
        if let Some(path) = &*self.0.lock() {
            _ = fs::remove_file(path);
        }
    }
}

fn watch(litter: Litter) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let signal = runtime.block_on(async { next_signal() })?;
    thread::Builder::new().spawn(move || {
        let number = runtime.block_on(signal);
        // The lock is held to the end, so that the main thread does not report the missing file as a failure.
        let path = litter.0.lock();
        if let Some(path) = &*path {
            _ = fs::remove_file(path);
        }
        process::exit(128 + number)
    })?;
    Ok(())
}

/// A hangup is left alone, as a handler for it would undo `nohup`.
#[cfg(unix)]
fn next_signal() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => SignalKind::interrupt().as_raw_value(),
            _ = terminate.recv() => SignalKind::terminate().as_raw_value(),
        }
    })
}

#[cfg(windows)]
fn next_signal() -> io::Result<impl Future<Output = i32>> {
    const SIGINT: i32 = 2;
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        SIGINT
    })
}
