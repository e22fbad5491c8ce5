//! Reads standard input as it arrives, for data whose ends only a parser can find.

use std::io::{self, BufRead, BufReader};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::failure::{At, Failure, Result};
use crate::input::Input;
use crate::progress::Progress;

const READ_SIZE: usize = 256 << 10;

/// Input that stops for this long may be waiting for our output.
const PAUSE: Duration = Duration::from_millis(20);

/// A view of the bytes that have arrived and are not used yet.
#[derive(clap::Args)]
pub(crate) struct Window {
    /// The most input to hold while looking for a datum's end
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    max_datum_size: usize,
}

/// How far a conversion got.
pub(crate) struct Step {
    pub(crate) used: usize,
    /// What is wrong with the next datum, unless more input completes it.
    pub(crate) unfinished: Option<Failure>,
}

impl Window {
    /// Calls `convert` whenever there are more bytes, and at the end once more with `true`.
    pub(crate) fn slide(&self, mut convert: impl FnMut(&[u8], bool) -> Result<Step>) -> Result {
        let progress = Progress::of_converting(&[Input::Standard]);
        let pieces = read_ahead(progress.bar().wrap_read(Input::Standard.open()?));
        let mut bytes = Vec::new();
        loop {
            let has_ended = !self.widen(&mut bytes, &pieces).at(Input::Standard)?;
            let Step { used, unfinished } = convert(&bytes, has_ended)?;
            if has_ended {
                return unfinished.map_or(Ok(()), Err);
            }
            bytes.drain(..used);
            if bytes.len() > self.max_datum_size {
                let limit = format!("no more is read, as --max-datum-size is {} bytes", self.max_datum_size);
                let unfinished = unfinished.unwrap_or_else(|| Failure::input("a line of the input is too long"));
                return Err(unfinished.with_hint(&limit));
            }
        }
    }

    /// Adds to `bytes`, unless the input has ended.
    ///
    /// A datum that is cut short is parsed again from its start. Doubling the bytes between tries keeps that linear.
    fn widen(&self, bytes: &mut Vec<u8>, pieces: &Receiver<io::Result<Vec<u8>>>) -> io::Result<bool> {
        let enough = (2 * bytes.len()).min(self.max_datum_size);
        let Ok(piece) = pieces.recv() else { return Ok(false) };
        bytes.extend(piece?);
        while bytes.len() <= enough
            && let Ok(piece) = pieces.recv_timeout(PAUSE)
        {
            bytes.extend(piece?);
        }
        Ok(true)
    }
}

fn read_ahead(input: impl io::Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (mut input, (sender, pieces)) = (BufReader::with_capacity(READ_SIZE, input), mpsc::sync_channel(4));
    let mut next_piece = move || {
        let piece = input.fill_buf()?.to_vec();
        input.consume(piece.len());
        Ok(Some(piece).filter(|piece| !piece.is_empty()))
    };
    thread::spawn(move || std::iter::from_fn(|| next_piece().transpose()).try_for_each(|piece| sender.send(piece)));
    pieces
}
