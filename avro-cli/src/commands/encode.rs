use avro_core::binary::Writer;
use avro_core::json::{Codec, ParseError};
use avro_core::single_object::Encoder;
use avro_core::syntax::{Position, Scanner};

use crate::definitions::Schemas;
use crate::failure::Result;
use crate::input::Input;
use crate::json::{JsonStyle, Origin};
use crate::output;
use crate::window::{Step, Window};

/// Convert JSON values on standard input to binary data, one after the other
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"id\": 7}' | avroctl encode order.avsc > order.bin")]
pub(crate) struct Encode {
    /// The schema of the data
    schema: Input,
    /// Put the header of the single-object encoding before each datum
    #[arg(long)]
    single_object: bool,
    #[command(flatten)]
    style: JsonStyle,
    #[command(flatten)]
    schemas: Schemas,
    #[command(flatten)]
    window: Window,
}

impl Encode {
    pub(super) fn run(self) -> Result {
        let schema = self.schemas.load(&self.schema)?;
        output::check_fit_for_binary()?;
        let header = if self.single_object { Encoder::new(&schema).header().to_vec() } else { Vec::new() };
        let mut encoding = Encoding { codec: self.style.codec(&schema), header, binary: Writer::new() };
        let mut origin = Origin::of_line(1);
        self.window.slide(|bytes, has_ended| {
            // Whole lines end in no half character, number or word.
            let lines_end = memchr::memrchr(b'\n', bytes).map_or(0, |newline| newline + 1);
            let lines = if has_ended { bytes } else { &bytes[..lines_end] };
            let text = simdutf8::basic::from_utf8(lines).map_err(|_| origin.encoding_failure(lines))?;
            let (used, fault) = encoding.convert(text)?;
            let unfinished = match fault {
                Some(error) if !error.is_truncated() => return Err(origin.parse_failure(&error)),
                _ => fault.map(|error| origin.parse_failure(&error)),
            };
            origin = origin.plus(Position::of(text, used));
            Ok(Step { used, unfinished })
        })
    }
}

struct Encoding {
    codec: Codec,
    header: Vec<u8>,
    binary: Writer,
}

impl Encoding {
    /// Writes the data up to the first fault, and returns the length of their text.
    fn convert(&mut self, text: &str) -> Result<(usize, Option<ParseError>)> {
        let mut scanner = Scanner::new(text);
        let (used, fault) = loop {
            let (used, written) = (scanner.offset(), self.binary.len());
            match self.next_datum(&mut scanner) {
                Ok(true) if self.binary.len() >= output::BUFFER_SIZE => self.flush()?,
                Ok(true) => {}
                Ok(false) => break (text.len(), None),
                Err(error) => {
                    self.binary.truncate(written);
                    break (used, Some(error));
                }
            }
        };
        self.flush().map(|()| (used, fault))
    }

    fn next_datum(&mut self, scanner: &mut Scanner<'_>) -> std::result::Result<bool, ParseError> {
        if scanner.is_at_end()? {
            return Ok(false);
        }
        self.binary.fixed(&self.header);
        self.codec.scan(scanner, &mut self.binary).map(|()| true)
    }

    fn flush(&mut self) -> Result {
        output::write(self.binary.as_slice()).map(|()| self.binary.clear())
    }
}
