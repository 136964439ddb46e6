//! Words and binary numbers from one file, with errors that say where.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use glam::Vec3;

use crate::formats::FileError;
use crate::formats::text::{number, starts_comment};

pub(super) type Read<T> = Result<T, FileError>;

/// How the next numbers are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    Text,
    LittleEndian,
    BigEndian,
}

/// A kind of binary number, with its bytes.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Float(usize),
    Signed(usize),
    Unsigned(usize),
}

impl Scalar {
    pub fn size(self) -> usize {
        let (Self::Float(size) | Self::Signed(size) | Self::Unsigned(size)) = self;
        size
    }
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Where the last thing that was read starts.
    last: usize,
    path: &'a Path,
    pub storage: Storage,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], path: &'a Path) -> Self {
        Self { bytes, at: 0, last: 0, path, storage: Storage::Text }
    }

    pub fn error(&self, problem: impl Display) -> FileError {
        let before = &self.bytes[..self.last];
        let count = |ending: u8| before.iter().filter(|&&byte| byte == ending).count();
        FileError::at(self.path, 1 + if count(b'\n') > 0 { count(b'\n') } else { count(b'\r') }, problem)
    }

    fn cut_short(&self) -> FileError {
        self.error("ends before all that its header promises; export or copy it again")
    }

    fn run(&mut self, keep: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        let run = &rest[..rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len())];
        self.at += run.len();
        run
    }

    /// Returns the rest of the line, and goes past its end.
    pub fn line(&mut self) -> &'a [u8] {
        let line = self.run(|byte| byte != b'\n' && byte != b'\r');
        let rest = &self.bytes[self.at..];
        self.at += if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
        line
    }

    pub fn skip_blanks(&mut self) {
        self.run(|byte| byte.is_ascii_whitespace());
    }

    /// `None` at the end. Comments start with `#`.
    pub fn next_word(&mut self) -> Option<Cow<'a, str>> {
        self.skip_blanks();
        while self.bytes.get(self.at) == Some(&b'#') {
            self.line();
            self.skip_blanks();
        }
        self.last = if self.at < self.bytes.len() { self.at } else { self.last };
        let rest = &self.bytes[self.at..];
        let length = (0..rest.len()).find(|&at| rest[at].is_ascii_whitespace() || starts_comment(rest, at));
        let word = &rest[..length.unwrap_or(rest.len())];
        self.at += word.len();
        (!word.is_empty()).then(|| String::from_utf8_lossy(word))
    }

    pub fn word(&mut self) -> Read<Cow<'a, str>> {
        self.next_word().ok_or_else(|| self.cut_short())
    }

    pub fn expect(&mut self, wanted: &str) -> Read<()> {
        match self.word()? {
            word if word.eq_ignore_ascii_case(wanted) => Ok(()),
            word => Err(self.error(format!("has `{word:.40}` where `{wanted}` belongs; check the count above it"))),
        }
    }

    /// Goes past the next `marker`, or to the end.
    pub fn skip_past(&mut self, marker: &str) {
        let found = self.bytes[self.at..].windows(marker.len()).position(|window| window == marker.as_bytes());
        self.at = found.map_or(self.bytes.len(), |offset| self.at + offset + marker.len());
    }

    pub fn starts_with(&mut self, word: &str) -> bool {
        let start = self.at;
        self.skip_blanks();
        let found = self.bytes[self.at..].starts_with(word.as_bytes());
        self.at = start;
        found
    }

    /// Up to eight bytes.
    fn binary(&mut self, size: usize) -> Read<u64> {
        let bytes = self.bytes.get(self.at..self.at + size).ok_or_else(|| self.cut_short())?;
        self.at += size;
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        Ok(if self.storage == Storage::BigEndian {
            bytes.iter().fold(0, push)
        } else {
            bytes.iter().rev().fold(0, push)
        })
    }

    pub fn text_whole(&mut self) -> Read<u64> {
        let word = self.word()?;
        word.parse().map_err(|_| self.error(format!("has `{word:.40}` where a whole number, 0 or more, belongs")))
    }

    /// `size` is its bytes, if the file is binary.
    pub fn whole(&mut self, size: usize) -> Read<u64> {
        if self.storage == Storage::Text { self.text_whole() } else { self.binary(size) }
    }

    pub fn skip(&mut self, count: u64, size: usize) -> Read<()> {
        (0..count).try_for_each(|_| {
            if self.storage == Storage::Text { self.word().map(drop) } else { self.binary(size).map(drop) }
        })
    }

    pub fn point(&mut self) -> Read<Vec3> {
        self.point_of(Scalar::Float(8))
    }

    pub fn number(&mut self, scalar: Scalar) -> Read<f32> {
        Ok(match scalar {
            _ if self.storage == Storage::Text => number(&self.word()?).map_err(|problem| self.error(problem))?,
            Scalar::Float(4) => f32::from_bits(self.binary(4)? as u32),
            Scalar::Float(size) => f64::from_bits(self.binary(size)?) as f32,
            Scalar::Signed(size) => ((self.binary(size)? << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f32,
            Scalar::Unsigned(size) => self.binary(size)? as f32,
        })
    }

    /// One point's value of an attribute that is `width` numbers wide, 1 or 3.
    pub fn value(&mut self, width: u64, scalar: Scalar) -> Read<Vec3> {
        let first = self.number(scalar)?;
        Ok(if width == 3 { Vec3::new(first, self.number(scalar)?, self.number(scalar)?) } else { Vec3::X * first })
    }

    pub fn point_of(&mut self, scalar: Scalar) -> Read<Vec3> {
        let mut coordinate = || {
            let value = self.number(scalar)?;
            if value.abs() <= 1e7 {
                Ok(value)
            } else {
                Err(self.error(format!("has the coordinate {value}, past the limit of ±10,000 km")))
            }
        };
        Ok(Vec3::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// Refuses at once a count of things that the rest of the file could not hold.
    pub fn plausible(&self, count: u64) -> Read<u64> {
        if count > (self.bytes.len() - self.at) as u64 {
            return Err(
                self.error(format!("promises {count} entries, but is too short to hold them; export or copy it again"))
            );
        }
        Ok(count)
    }

    pub fn count(&mut self) -> Read<u64> {
        self.text_whole().and_then(|count| self.plausible(count))
    }

    /// A point's place in a file that numbers its `count` points from `first`.
    pub fn corner(&mut self, size: usize, first: u64, count: usize) -> Read<u32> {
        let number = self.whole(size)?;
        let place = number.checked_sub(first).filter(|&place| place < count as u64);
        place
            .map(|place| place as u32)
            .ok_or_else(|| self.error(format!("names point {number}, but there are {count}, numbered from {first}")))
    }

    /// The first `wanted` of a cell's `length` points.
    pub fn corners(&mut self, [wanted, length]: [u64; 2], size: usize, first: u64, count: usize) -> Read<Vec<u32>> {
        let corners = (0..wanted.min(length)).map(|_| self.corner(size, first, count)).collect::<Read<_>>()?;
        self.skip(length.saturating_sub(wanted), size).map(|()| corners)
    }

    /// Refuses a mesh of the plane.
    pub fn dimension(&mut self) -> Read<()> {
        match self.text_whole()? {
            3 => Ok(()),
            other => Err(self.error(format!("is a {other}D mesh, but a solid needs 3D; mesh a volume"))),
        }
    }
}
