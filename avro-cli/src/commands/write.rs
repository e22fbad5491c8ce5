use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::mem;
use std::path::PathBuf;

use avro_core::Schema;
use avro_core::container::{self, BlockWriter, FileWriter, WriteError, WriteOptions};
use avro_core::json::{Codec, ParseError};
use avro_core::syntax::Scanner;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::container::BlockLimit;
use crate::definitions::Schemas;
use crate::failure::{At, Failure, Result};
use crate::input::{Input, Stream};
use crate::json::{JsonStyle, Origin};
use crate::output;
use crate::parallel::{self, Turn};
use crate::progress::Progress;
use crate::replacement::Replacement;

/// A thread takes this much JSON at a time. Its last block is a short one, so a chunk should make several.
const CHUNK_SIZE: usize = 1 << 20;

/// Convert JSON lines on standard input to a container file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl write order.avsc orders.avro --codec zstandard < orders.jsonl")]
pub(crate) struct Write {
    /// The schema of the records
    schema: Input,
    /// The file, which is replaced only once all is well, or - for standard output
    out: PathBuf,
    /// How to compress the blocks
    #[arg(long, value_name = "NAME", default_value = "null", value_parser = codec_parser())]
    codec: container::Codec,
    /// The level of compression, if not the codec's default
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    level: Option<i32>,
    #[command(flatten)]
    style: JsonStyle,
    #[command(flatten)]
    schemas: Schemas,
    #[command(flatten)]
    limit: BlockLimit,
}

fn codec_parser() -> impl TypedValueParser<Value = container::Codec> {
    PossibleValuesParser::new(container::Codec::ALL.iter().map(|codec| codec.name())).try_map(|name| name.parse())
}

impl Write {
    pub(super) fn run(self) -> Result {
        let (schema, input, out) = (self.schemas.load(&self.schema)?, Input::Standard.open()?, self.out.display());
        if self.out.as_os_str() == "-" {
            output::check_fit_for_binary()?;
            return self.convert(&schema, input, io::stdout());
        }
        // A device or a named pipe has nothing to keep, and must not be replaced.
        if fs::metadata(&self.out).is_ok_and(|metadata| !metadata.is_file()) {
            let device = File::options().write(true).open(&self.out).at(&out)?;
            if device.is_terminal() {
                return Err(output::binary_on_terminal());
            }
            return self.convert(&schema, input, device);
        }
        let replacement = Replacement::begin(&self.out)?;
        self.convert(&schema, input, replacement.file().at(&out)?)?;
        replacement.commit().at(&out)
    }

    fn convert(&self, schema: &Schema, input: Stream, out: impl io::Write + Send + 'static) -> Result {
        let options = WriteOptions::default().codec(self.codec).max_block_size(self.limit.max_block_size);
        let options = self.level.into_iter().fold(options, WriteOptions::level);
        let file = options.create(out, schema).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput => Failure::usage(error),
            _ => output::failure(error),
        })?;
        let (progress, codec) = (Progress::of_reading(&[Input::Standard]), self.style.codec(schema));
        // JSON takes six characters for a byte at worst.
        let max_line = self.limit.max_block_size.saturating_mul(8).max(CHUNK_SIZE);
        let mut chunks =
            Chunks { input: progress.bar().wrap_read(input), rest: Vec::new(), lines: 0, max_line, has_ended: false };
        let file = parallel::run(std::iter::from_fn(move || chunks.next().transpose()), file, |file| {
            let (mut blocks, codec) = (file.block_writer(), codec.clone());
            move |chunk: Chunk, turn: &Turn<'_, _>| chunk.write(&codec, &mut blocks, turn)
        })?;
        file.finish().map(drop).map_err(output::failure)
    }
}

/// Cuts the input between lines.
struct Chunks<R> {
    input: R,
    /// The start of a line, left over from the last read.
    rest: Vec<u8>,
    lines: usize,
    max_line: usize,
    /// A terminal would wait for a second end of input, if it were read again.
    has_ended: bool,
}

impl<R: Read> Chunks<R> {
    fn next(&mut self) -> Result<Option<Chunk>> {
        let (mut bytes, first_line) = (mem::take(&mut self.rest), self.lines + 1);
        while !self.has_ended {
            let start = bytes.len();
            bytes.reserve(CHUNK_SIZE);
            let read = self.input.by_ref().take(CHUNK_SIZE as u64).read_to_end(&mut bytes).at(Input::Standard)?;
            if read < CHUNK_SIZE {
                self.has_ended = true;
            } else if let Some(newline) = memchr::memrchr(b'\n', &bytes[start..]) {
                self.rest = bytes.split_off(start + newline + 1);
                break;
            } else if bytes.len() > self.max_line {
                self.has_ended = true;
                let cause = "the line is more than 8 times as long as max_block_size";
                return Err(Origin::of_line(first_line).failure(cause));
            }
        }
        self.lines += memchr::memchr_iter(b'\n', &bytes).count();
        Ok((!bytes.is_empty()).then_some(Chunk { bytes, first_line }))
    }
}

struct Chunk {
    bytes: Vec<u8>,
    first_line: usize,
}

impl Chunk {
    fn write(&self, codec: &Codec, blocks: &mut BlockWriter, turn: &Turn<'_, FileWriter<impl io::Write>>) -> Result {
        let text = simdutf8::basic::from_utf8(&self.bytes)
            .map_err(|_| Origin::of_line(self.first_line).encoding_failure(&self.bytes))?;
        let mut size = 0;
        for (mut line, number) in text.lines().map(Scanner::new).zip(self.first_line..) {
            while let Some(added) = add_record(&mut line, codec, blocks).map_err(|fault| fault.on_line(number))? {
                size += added;
                // Defaults can make a little JSON into a lot of data.
                if size >= output::BUFFER_SIZE {
                    size = 0;
                    deliver(blocks, turn)?;
                }
            }
        }
        deliver(blocks, turn)
    }
}

/// Adds the line's next record, if there is one, and returns its size.
fn add_record(
    line: &mut Scanner<'_>,
    codec: &Codec,
    blocks: &mut BlockWriter,
) -> std::result::Result<Option<usize>, Fault> {
    let mut size = None;
    if !line.is_at_end().map_err(ParseError::from)? {
        blocks.write_with(|writer| {
            let start = writer.len();
            codec.scan(line, writer).map(|()| size = Some(writer.len() - start)).map_err(Fault::Json)
        })?;
    }
    Ok(size)
}

fn deliver(blocks: &mut BlockWriter, turn: &Turn<'_, FileWriter<impl io::Write>>) -> Result {
    let blocks = blocks.take_blocks().map_err(output::failure)?;
    let mut file = turn.wait();
    blocks.iter().try_for_each(|block| file.write_block(block)).map_err(|error| match error {
        WriteError::Io(error) => output::failure(error),
        WriteError::Encode(error) => Failure::input(error),
    })
}

enum Fault {
    Json(ParseError),
    Block(WriteError),
}

impl Fault {
    fn on_line(self, number: usize) -> Failure {
        let line = Origin::of_line(number);
        match self {
            Self::Json(error) if error.is_truncated() => {
                line.parse_failure(&error).with_hint("each record must be whole on one line, as `jq -c` prints them")
            }
            Self::Json(error) => line.parse_failure(&error),
            Self::Block(error) => line.failure(error),
        }
    }
}

impl From<ParseError> for Fault {
    fn from(error: ParseError) -> Self {
        Self::Json(error)
    }
}

impl From<WriteError> for Fault {
    fn from(error: WriteError) -> Self {
        Self::Block(error)
    }
}
