//! A file that takes the place of an earlier one only once it is whole.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{At, Result};
use crate::interruption::Litter;

pub(crate) struct Replacement {
    file: File,
    draft: Litter,
    target: PathBuf,
    replaces_a_file: bool,
}

impl Replacement {
    /// Starts a hidden draft beside `path`, or beside the file that it links to.
    pub(crate) fn begin(path: &Path) -> Result<Self> {
        let target = follow_links(path);
        // Renaming would get past a file's write protection, so it is opened first, which changes nothing.
        let earlier = match File::options().write(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.and_then(|file| file.metadata()).at(path.display())?),
        };
        let (file, draft) = Litter::create(|| create_draft(&target, earlier.is_some()).at(path.display()))?;
        if let Some(earlier) = &earlier {
            inherit(&file, earlier).at(path.display())?;
        }
        Ok(Self { file, draft, target, replaces_a_file: earlier.is_some() })
    }

    pub(crate) fn file(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        // Otherwise a power cut could lose both the earlier data and the new.
        if self.replaces_a_file {
            self.file.sync_data()?;
        }
        self.draft.rename(&self.target)
    }
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet. Opening the result reports a loop.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

fn create_draft(target: &Path, is_private: bool) -> io::Result<(File, PathBuf)> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
    let folder = target.parent().unwrap_or(target);
    Ok(tempfile::Builder::new().prefix(".avroctl-").make_in(folder, |path| options.open(path))?.keep()?)
}

fn inherit(draft: &File, earlier: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root may give a file away, and others only to a group that they are in.
        _ = fchown(draft, Some(earlier.uid()), Some(earlier.gid()))
            .or_else(|_| fchown(draft, None, Some(earlier.gid())));
    }
    draft.set_permissions(earlier.permissions())
}
