//! The compression of blocks.

use std::fmt;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::input::fill;
use crate::describe::unknown;

/// How a file's blocks are compressed. All but the first two need the feature of their name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// No compression.
    #[default]
    Null,
    /// Deflate, which every implementation reads. Levels are 0 to 9, and 6 by default.
    Deflate,
    /// Snappy, with a checksum. It has no levels.
    #[cfg(feature = "snappy")]
    Snappy,
    /// Zstandard, with a checksum. Levels are -7 to 22, and 3 by default.
    #[cfg(feature = "zstandard")]
    Zstandard,
    /// bzip2, with a checksum. Levels are 1 to 9, and 9 by default.
    #[cfg(feature = "bzip2")]
    Bzip2,
    /// XZ, with a checksum. Levels are 0 to 9, and 6 by default.
    #[cfg(feature = "xz")]
    Xz,
}

impl Codec {
    /// The codecs whose features are on.
    pub const ALL: &[Self] = &[
        Self::Null,
        Self::Deflate,
        #[cfg(feature = "snappy")]
        Self::Snappy,
        #[cfg(feature = "zstandard")]
        Self::Zstandard,
        #[cfg(feature = "bzip2")]
        Self::Bzip2,
        #[cfg(feature = "xz")]
        Self::Xz,
    ];

    /// The name that a file's header has for it.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// Checks a level, or gives the default.
    pub(super) fn level(self, level: Option<i32>) -> io::Result<i32> {
        let (name, levels, default) = self.facts();
        let cause = match (level.unwrap_or(default), levels.start(), levels.end()) {
            (level, ..) if levels.contains(&level) => return Ok(level),
            (_, 0, 0) => format!("the codec {name} has no levels"),
            (level, least, most) => format!("the codec {name} has levels {least} to {most}, not {level}"),
        };
        Err(io::Error::new(io::ErrorKind::InvalidInput, cause))
    }

    /// The most that `size` bytes can take in a file. Snappy grows noise the most, by a sixth.
    pub(super) fn max_compressed(self, size: usize) -> usize {
        if self == Self::Null { size } else { size.saturating_add(size / 6).saturating_add(1024) }
    }

    fn facts(self) -> (&'static str, RangeInclusive<i32>, i32) {
        match self {
            Self::Null => ("null", 0..=0, 0),
            Self::Deflate => ("deflate", 0..=9, 6),
            #[cfg(feature = "snappy")]
            Self::Snappy => ("snappy", 0..=0, 0),
            #[cfg(feature = "zstandard")]
            Self::Zstandard => ("zstandard", -7..=22, 3),
            #[cfg(feature = "bzip2")]
            Self::Bzip2 => ("bzip2", 1..=9, 9),
            #[cfg(feature = "xz")]
            Self::Xz => ("xz", 0..=9, 6),
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Codec {
    type Err = UnknownCodec;

    fn from_str(name: &str) -> Result<Self, UnknownCodec> {
        Self::ALL.iter().copied().find(|codec| codec.name() == name).ok_or_else(|| UnknownCodec(name.to_owned()))
    }
}

/// A name that is no [`Codec`]'s, or whose feature is off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownCodec(String);

impl fmt::Display for UnknownCodec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.as_str() {
            name @ ("snappy" | "zstandard" | "bzip2" | "xz") => {
                write!(f, "the codec {name} needs avro-core's feature `{name}`")
            }
            name => f.write_str(&unknown("codec", name, Codec::ALL.iter().map(|codec| codec.name()))),
        }
    }
}

impl std::error::Error for UnknownCodec {}

/// A codec with the state that is worth keeping between blocks.
pub(super) enum Compressor {
    Null,
    Deflate(Box<flate2::write::DeflateEncoder<Vec<u8>>>),
    #[cfg(feature = "snappy")]
    Snappy(Box<snap::raw::Encoder>),
    #[cfg(feature = "zstandard")]
    Zstandard(zstd::bulk::Compressor<'static>),
    #[cfg(feature = "bzip2")]
    Bzip2(bzip2::Compression),
    #[cfg(feature = "xz")]
    Xz(u32),
}

impl Compressor {
    pub(super) fn new(codec: Codec, level: i32) -> Self {
        match codec {
            Codec::Null => Self::Null,
            Codec::Deflate => {
                let level = flate2::Compression::new(level.unsigned_abs());
                Self::Deflate(Box::new(flate2::write::DeflateEncoder::new(Vec::new(), level)))
            }
            #[cfg(feature = "snappy")]
            Codec::Snappy => Self::Snappy(Box::new(snap::raw::Encoder::new())),
            #[cfg(feature = "zstandard")]
            Codec::Zstandard => {
                let mut compressor = zstd::bulk::Compressor::new(level).expect("the level has been checked");
                compressor.include_checksum(true).expect("nothing has been compressed yet");
                Self::Zstandard(compressor)
            }
            #[cfg(feature = "bzip2")]
            Codec::Bzip2 => Self::Bzip2(bzip2::Compression::new(level.unsigned_abs())),
            #[cfg(feature = "xz")]
            Codec::Xz => Self::Xz(level.unsigned_abs()),
        }
    }

    /// Replaces `output` with `plain`, compressed.
    pub(super) fn compress(&mut self, plain: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
        output.clear();
        match self {
            Self::Null => output.extend_from_slice(plain),
            Self::Deflate(encoder) => {
                io::Write::write_all(encoder, plain)?;
                *output = encoder.reset(std::mem::take(output))?;
            }
            #[cfg(feature = "snappy")]
            Self::Snappy(encoder) => {
                output.resize(snap::raw::max_compress_len(plain.len()), 0);
                let len = encoder.compress(plain, output)?;
                output.truncate(len);
                output.extend(crc32fast::hash(plain).to_be_bytes());
            }
            #[cfg(feature = "zstandard")]
            Self::Zstandard(compressor) => {
                output.reserve(zstd::zstd_safe::compress_bound(plain.len()));
                compressor.compress_to_buffer(plain, output)?;
            }
            #[cfg(feature = "bzip2")]
            Self::Bzip2(level) => _ = bzip2::bufread::BzEncoder::new(plain, *level).read_to_end(output)?,
            #[cfg(feature = "xz")]
            Self::Xz(level) => _ = liblzma::bufread::XzEncoder::new(plain, *level).read_to_end(output)?,
        }
        Ok(())
    }
}

/// The state that is worth keeping between blocks.
#[derive(Default)]
pub(super) struct Decompressor {
    #[cfg(feature = "zstandard")]
    zstandard: Option<zstd::zstd_safe::DCtx<'static>>,
}

impl Decompressor {
    /// Replaces `plain` with `stored`, decompressed, unless that takes over `max` bytes. Tells whether it fitted.
    ///
    /// `stored` is left with any content.
    pub(super) fn decompress(
        &mut self,
        codec: Codec,
        stored: &mut Vec<u8>,
        max: usize,
        plain: &mut Vec<u8>,
    ) -> io::Result<bool> {
        let input = stored.as_slice();
        match codec {
            Codec::Null => {
                std::mem::swap(stored, plain);
                Ok(plain.len() <= max)
            }
            // Python's writers leave part of zlib's checksum after the stream, so what follows it is ignored.
            Codec::Deflate => read_within(flate2::bufread::DeflateDecoder::new(input), max, plain),
            #[cfg(feature = "snappy")]
            Codec::Snappy => unsnap(input, max, plain),
            #[cfg(feature = "zstandard")]
            Codec::Zstandard => {
                // A context that has failed is not put back.
                let mut context = self.zstandard.take().unwrap_or_default();
                let fits = read_within(zstd::Decoder::with_context(input, &mut context), max, plain)?;
                self.zstandard = fits.then_some(context);
                Ok(fits)
            }
            #[cfg(feature = "bzip2")]
            Codec::Bzip2 => read_within(bzip2::bufread::MultiBzDecoder::new(input), max, plain),
            #[cfg(feature = "xz")]
            Codec::Xz => {
                // A stream names its own dictionary size, up to 4 GiB. The highest level needs 65 MiB.
                let memory = (max as u64).max(128 << 20);
                let stream = liblzma::stream::Stream::new_stream_decoder(memory, liblzma::stream::CONCATENATED)?;
                read_within(liblzma::bufread::XzDecoder::new_stream(input, stream), max, plain)
            }
        }
    }
}

fn read_within(decoder: impl Read, max: usize, plain: &mut Vec<u8>) -> io::Result<bool> {
    fill(decoder, max.saturating_add(1), plain)?;
    Ok(plain.len() <= max)
}

#[cfg(feature = "snappy")]
fn unsnap(stored: &[u8], max: usize, plain: &mut Vec<u8>) -> io::Result<bool> {
    /// At best, three bytes stand for 64.
    const MAX_RATIO: usize = 22;
    let (body, checksum) = stored.split_last_chunk().ok_or_else(|| io::Error::other("the checksum is missing"))?;
    let len = snap::raw::decompress_len(body)?;
    if len / MAX_RATIO > body.len() {
        return Err(io::Error::other(format!("{} bytes cannot hold the {len} that they claim", body.len())));
    }
    if len > max {
        return Ok(false);
    }
    plain.resize(len, 0);
    snap::raw::Decoder::new().decompress(body, plain)?;
    if crc32fast::hash(plain) != u32::from_be_bytes(*checksum) {
        return Err(io::Error::other("the checksum does not match"));
    }
    Ok(true)
}
