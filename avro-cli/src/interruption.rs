//! Tidying up when the user stops the program.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::Mutex;

use crate::failure::{At, Result};

/// A file that is removed when this is dropped, or on Unix when the program is interrupted.
pub(crate) struct Litter(Arc<Mutex<Option<PathBuf>>>);

impl Litter {
    /// Starts to watch for signals, and only then has `create` make the file.
    pub(crate) fn create<T>(create: impl FnOnce() -> Result<(T, PathBuf)>) -> Result<(T, Self)> {
        let litter = Self(Arc::default());
        let mut path = litter.0.lock();
        #[cfg(unix)]
        watch(litter.0.clone()).at("cannot watch for signals")?;
        let (created, at) = create()?;
        *path = Some(at);
        drop(path);
        Ok((created, litter))
    }

    /// Keeps the file, under another name.
    pub(crate) fn rename(self, to: &Path) -> io::Result<()> {
        let mut path = self.0.lock();
        path.iter().try_for_each(|path| fs::rename(path, to))?;
        *path = None;
        Ok(())
    }
}

impl Drop for Litter {
    fn drop(&mut self) {
        remove(self.0.lock().as_deref());
    }
}

/// A hangup is left alone, as a handler for it would undo `nohup`.
#[cfg(unix)]
fn watch(litter: Arc<Mutex<Option<PathBuf>>>) -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            // The lock is held to the end, so that the main thread does not report the missing file as a failure.
            let path = litter.lock();
            remove(path.as_deref());
            // A shell goes on with its loop after Ctrl-C, unless it sees that the signal ended the command.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

fn remove(path: Option<&Path>) {
    _ = path.map(fs::remove_file);
}
