use avro_core::binary::{Reader, Writer};
use avro_core::json::Codec;
use avro_core::schema::Fingerprint;
use avro_core::{DecodeError, DecodeErrorKind, Resolver, single_object};

use crate::definitions::Schemas;
use crate::failure::{At, Failure, Result};
use crate::input::Input;
use crate::json::JsonStyle;
use crate::output;
use crate::window::{Step, Window};

/// Convert binary data on standard input to JSON lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl decode order.avsc --reader order-v2.avsc < order.bin")]
pub(crate) struct Decode {
    /// The schema that the data were written with
    schema: Input,
    /// Resolve the data to this schema
    #[arg(long, value_name = "SCHEMA")]
    reader: Option<Input>,
    /// Expect the header of the single-object encoding before each datum
    #[arg(long)]
    single_object: bool,
    #[command(flatten)]
    style: JsonStyle,
    #[command(flatten)]
    schemas: Schemas,
    #[command(flatten)]
    window: Window,
}

impl Decode {
    pub(super) fn run(self) -> Result {
        let writer = self.schemas.load_writer(&self.schema)?;
        let reader = self.reader.as_ref().map_or(Ok(writer.clone()), |file| self.schemas.load(file))?;
        let mut decoding = Decoding {
            resolver: Resolver::new(&writer, &reader).at("--reader")?,
            codec: self.style.codec(&reader),
            fingerprint: self.single_object.then(|| writer.fingerprint()),
            resolved: Writer::new(),
            json: String::new(),
            count: 0,
            offset: 0,
        };
        self.window.slide(|bytes, _| decoding.convert(bytes))
    }
}

struct Decoding {
    resolver: Resolver,
    codec: Codec,
    fingerprint: Option<Fingerprint>,
    resolved: Writer,
    json: String,
    /// How many data have been printed, and how many bytes they had.
    count: u64,
    offset: u64,
}

impl Decoding {
    fn convert(&mut self, bytes: &[u8]) -> Result<Step> {
        let (mut used, mut fault) = (0, None);
        while used < bytes.len() && fault.is_none() {
            match self.datum(&mut Reader::new(&bytes[used..])) {
                Ok(len) => (used, self.count, self.offset) = (used + len, self.count + 1, self.offset + len as u64),
                Err(error) => fault = Some(error),
            }
            if self.json.len() >= output::BUFFER_SIZE {
                self.flush()?;
            }
        }
        self.flush()?;
        match fault {
            Some(error) if !may_be_cut_short(&error) => Err(self.failure(&error)),
            _ => Ok(Step { used, unfinished: fault.map(|error| self.failure(&error)) }),
        }
    }

    fn failure(&self, error: &DecodeError) -> Failure {
        let (input, number, offset) = (Input::Standard, self.count + 1, self.offset);
        Failure::input(format_args!("{input}: datum {number}, which starts at byte {offset}: {error}"))
    }

    /// Prints one datum, and returns its length.
    fn datum(&mut self, reader: &mut Reader<'_>) -> std::result::Result<usize, DecodeError> {
        if let Some(expected) = self.fingerprint {
            let found = single_object::read_header(reader)?;
            if found != expected {
                return Err(reader.invalid(format_args!("its schema has the fingerprint {found}, not {expected}")));
            }
        }
        let start = self.json.len();
        if self.resolver.is_identity() {
            self.codec.print(reader, &mut self.json)?;
        } else {
            self.resolved.clear();
            self.resolver.resolve(reader, &mut self.resolved)?;
            self.codec.print(&mut Reader::new(self.resolved.as_slice()), &mut self.json)?;
        }
        if reader.offset() == 0 {
            self.json.truncate(start);
            return Err(reader.invalid("this schema's data take no bytes, yet the input has some"));
        }
        self.json.push('\n');
        Ok(reader.offset())
    }

    fn flush(&mut self) -> Result {
        output::write(self.json.as_bytes()).map(|()| self.json.clear())
    }
}

/// How many items a datum may claim depends on how many bytes follow, so more of them can lift a limit too.
fn may_be_cut_short(error: &DecodeError) -> bool {
    matches!(error.kind(), DecodeErrorKind::Truncated | DecodeErrorKind::Limit)
}
