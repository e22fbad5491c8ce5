use std::vec;

use avro_core::container::{Block, BlockReader, FileReader, ReadError, ReadOptions};
use avro_core::json::Codec;
use indicatif::{ProgressBar, ProgressBarIter};

use crate::container::BlockLimit;
use crate::definitions::Schemas;
use crate::failure::{At, Result};
use crate::input::{Input, Stream};
use crate::json::JsonStyle;
use crate::output;
use crate::parallel::{self, Turn};
use crate::progress::Progress;

/// Small blocks are handed out together, up to these many bytes or blocks, so that threads meet less often.
const BATCH_SIZE: usize = 128 << 10;
const BATCH_BLOCKS: usize = 1024;

/// Print the records of container files as JSON lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl cat orders-*.avro --plain | head")]
pub(crate) struct Cat {
    /// The container files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Input>,
    /// Resolve the records to this schema
    #[arg(long, value_name = "SCHEMA")]
    reader: Option<Input>,
    #[command(flatten)]
    style: JsonStyle,
    #[command(flatten)]
    schemas: Schemas,
    #[command(flatten)]
    limit: BlockLimit,
}

impl Cat {
    pub(super) fn run(self) -> Result {
        let mut options = self.limit.read_options();
        if let Some(file) = &self.reader {
            options = options.reader_schema(&self.schemas.load(file)?);
        }
        let progress = Progress::of_converting(&self.files);
        let mut batches =
            Batches { waiting: self.files.into_iter(), open: None, options, style: self.style, bar: progress.bar() };
        parallel::run(std::iter::from_fn(move || batches.next().transpose()), (), |()| {
            let mut json = String::new();
            move |batch: Batch, turn: &Turn<'_, ()>| batch.print(&mut json, turn)
        })
    }
}

/// The blocks of all the files, in order.
struct Batches {
    waiting: vec::IntoIter<Input>,
    open: Option<OpenFile>,
    options: ReadOptions,
    style: JsonStyle,
    bar: ProgressBar,
}

impl Batches {
    fn next(&mut self) -> Result<Option<Batch>> {
        loop {
            if let Some(file) = &mut self.open
                && let Some(batch) = file.next_batch().at(&file.input)?
            {
                return Ok(Some(batch));
            }
            let Some(input) = self.waiting.next() else { return Ok(None) };
            let reader = self.options.open(self.bar.wrap_read(input.open()?)).at(&input)?;
            let (codec, is_pipe) = (self.style.codec(reader.schema()), input.size().is_none());
            self.open = Some(OpenFile { input, reader, codec, is_pipe });
        }
    }
}

struct OpenFile {
    input: Input,
    reader: FileReader<ProgressBarIter<Stream>>,
    codec: Codec,
    /// A pipe's next block may be long in coming, so the one at hand does not wait for it.
    is_pipe: bool,
}

impl OpenFile {
    fn next_batch(&mut self) -> std::result::Result<Option<Batch>, ReadError> {
        let Some(first) = self.reader.next_block()? else { return Ok(None) };
        let (mut size, mut blocks) = (first.data().len(), vec![first]);
        // The reader repeats an error, so it is reported after the good blocks before it.
        while (!self.is_pipe && size < BATCH_SIZE && blocks.len() < BATCH_BLOCKS)
            && let Ok(Some(block)) = self.reader.next_block()
        {
            size += block.data().len();
            blocks.push(block);
        }
        let (input, codec) = (self.input.clone(), self.codec.clone());
        Ok(Some(Batch { input, blocks, records: self.reader.block_reader(), codec }))
    }
}

struct Batch {
    input: Input,
    blocks: Vec<Block>,
    records: BlockReader,
    codec: Codec,
}

impl Batch {
    fn print(self, json: &mut String, turn: &Turn<'_, ()>) -> Result {
        let Self { input, blocks, mut records, codec } = self;
        let flush = |json: &mut String| {
            let _turn = turn.wait();
            let outcome = output::write(json.as_bytes());
            json.clear();
            outcome
        };
        let outcome = blocks.into_iter().try_for_each(|block| {
            records.load(block).at(&input)?;
            while records.read_with(|reader| codec.print(reader, json)).at(&input)?.is_some() {
                json.push('\n');
                if json.len() >= output::BUFFER_SIZE {
                    flush(json)?;
                }
            }
            Ok(())
        });
        flush(json).and(outcome)
    }
}
