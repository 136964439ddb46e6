//! Reads BVH motion capture.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};

use super::FileError;
use super::source::Inputs;
use super::text::{lines, number, uncommented};
use crate::animation::{Channel, Clip, Node, Property, Rig};

const MAX_JOINTS: usize = 4096;
const CHANNEL_NAMES: [&str; 6] = ["xposition", "yposition", "zposition", "xrotation", "yrotation", "zrotation"];

/// What may follow the brace that opens a joint.
const AFTER_BRACE: [&str; 5] = ["OFFSET", "CHANNELS", "JOINT", "END", "}"];

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    line: usize,
    /// Whether a space or the start of its line comes before it.
    is_apart: bool,
}

struct Words<'a> {
    path: &'a Path,
    rest: &'a [Word<'a>],
    line: usize,
}

/// Braces and colons are words of their own, even where they touch another.
fn words_of(text: &str, line: usize) -> impl Iterator<Item = Word<'_>> {
    let marks = ['{', '}', ':'];
    let runs = text.split(|c: char| c.is_whitespace() || c.is_control());
    runs.flat_map(move |run| {
        let parts = run.split_inclusive(marks).flat_map(move |part| {
            <[&str; 2]>::from(part.split_at(part.strip_suffix(marks).map_or(part.len(), str::len)))
        });
        parts.filter(|part| !part.is_empty()).enumerate().map(move |(place, text)| Word {
            text,
            line,
            is_apart: place == 0,
        })
    })
}

impl<'a> Words<'a> {
    fn error(&self, problem: impl std::fmt::Display) -> FileError {
        FileError::at(self.path, self.line, problem)
    }

    fn next(&mut self) -> Result<&'a str, FileError> {
        let (word, rest) =
            self.rest.split_first().ok_or_else(|| self.error("the file ends too soon; export it again"))?;
        (self.line, self.rest) = (word.line, rest);
        Ok(word.text)
    }

    /// Goes past the brace after it. A name may hold braces, as some letters of Shift JIS do.
    fn name(&mut self) -> Result<String, FileError> {
        let opens =
            |pair: &[Word]| pair[0].text == "{" && AFTER_BRACE.iter().any(|own| own.eq_ignore_ascii_case(pair[1].text));
        let length = self.rest.windows(2).position(opens).ok_or_else(|| self.error("this joint has no `{`; add it"))?;
        let name: String =
            self.rest[..length].iter().flat_map(|word| [if word.is_apart { " " } else { "" }, word.text]).collect();
        if self.rest[..length].iter().any(|word| word.text == "OFFSET" && word.line > self.line) {
            return Err(self.error("this joint has no `{`; add it"));
        }
        self.rest = &self.rest[length..];
        self.next().map(|_| name.trim_start().into())
    }

    /// The number after a label, and perhaps a colon.
    fn labelled(&mut self, label: &str) -> Result<f32, FileError> {
        self.expect(label)?;
        if self.rest.first().is_some_and(|word| word.text == ":") {
            self.next()?;
        }
        self.number()
    }

    fn expect(&mut self, wanted: &str) -> Result<(), FileError> {
        match self.next()? {
            word if word.eq_ignore_ascii_case(wanted) => Ok(()),
            word => Err(self.error(format!("expected `{wanted}`, but found `{word:.40}`"))),
        }
    }

    fn number(&mut self) -> Result<f32, FileError> {
        number(self.next()?).map_err(|problem| self.error(problem))
    }
}

impl Rig {
    /// Reads a BVH file, which has one clip and no mesh.
    pub fn open_bvh(path: &Path) -> Result<Self, FileError> {
        load_bvh(&Inputs::on_disk(), path)
    }
}

pub(crate) fn load_bvh(inputs: &Inputs, path: &Path) -> Result<Rig, FileError> {
    let bytes = inputs.mostly_text(path)?;
    let has_names =
        |line: &[u8]| line.windows(4).any(|run| [b"ROOT", b"OINT"].iter().any(|own| run.eq_ignore_ascii_case(*own)));
    let decode = |line| String::from_utf8_lossy(uncommented(line, line.contains(&b'#') && has_names(line)));
    let lines: Vec<_> = lines(&bytes).map(|(line, number)| (decode(line), number)).collect();
    let words: Vec<Word> = lines.iter().flat_map(|(line, number)| words_of(line, *number)).collect();
    let (mut words, mut warnings) = (Words { path, rest: &words, line: 1 }, Vec::new());
    let (nodes, layouts) = hierarchy(&mut words)?;
    let channels = motion(&mut words, &nodes, &layouts, &mut warnings)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let joints =
        (0..nodes.len()).filter(|&node| !layouts[node].is_empty()).map(|node| (node, Mat4::IDENTITY)).collect();
    Ok(Rig { nodes, joints, clips: vec![Clip { name, channels }.into()], warnings, ..Rig::default() })
}

/// The nodes, and for each its channels as places in `CHANNEL_NAMES`.
fn hierarchy(words: &mut Words) -> Result<(Vec<Node>, Vec<Vec<usize>>), FileError> {
    let (mut nodes, mut layouts, mut open) = (Vec::<Node>::new(), Vec::<Vec<usize>>::new(), Vec::new());
    words.expect("HIERARCHY")?;
    loop {
        match (words.next()?.to_uppercase().as_str(), open.last().copied()) {
            ("ROOT" | "JOINT" | "END", parent) if nodes.len() < MAX_JOINTS => {
                open.push(nodes.len());
                nodes.push(Node::new(&words.name()?, parent, Vec3::ZERO));
                layouts.push(Vec::new());
            }
            ("ROOT" | "JOINT" | "END", _) => {
                return Err(words.error(format!("the skeleton passes the limit of {MAX_JOINTS} joints")));
            }
            ("OFFSET", Some(node)) => {
                nodes[node].translation = Vec3::new(words.number()?, words.number()?, words.number()?)
            }
            ("CHANNELS", Some(node)) => {
                for _ in 0..words.number()? as usize {
                    let name = words.next()?;
                    let channel = CHANNEL_NAMES.iter().position(|known| name.eq_ignore_ascii_case(known));
                    layouts[node].push(
                        channel.ok_or_else(|| {
                            words.error(format!("`{name:.40}` is not a position or rotation channel"))
                        })?,
                    );
                }
            }
            ("}", Some(_)) => _ = open.pop(),
            ("MOTION", None) if !nodes.is_empty() => return Ok((nodes, layouts)),
            (word, _) => return Err(words.error(format!("`{word:.40}` does not belong here; check the braces"))),
        }
    }
}

/// The frames of `width` numbers that are left. A line is a frame, unless the count is as `promised` and the lines fit
/// into frames or the frames into lines.
fn count_frames(words: &Words, width: usize, promised: usize) -> Result<usize, FileError> {
    let (is_as_promised, mut filled) = (words.rest.len() == promised.saturating_mul(width), 0);
    for row in words.rest.chunk_by(|a, b| a.line == b.line) {
        let fits = filled + row.len() <= width || filled == 0 && row.len().is_multiple_of(width);
        if !(fits && (is_as_promised || row.len() == width)) {
            let problem =
                format!("this row has {} numbers, but the skeleton has {width} channels; export it again", row.len());
            return Err(FileError::at(words.path, row[0].line, problem));
        }
        filled = (filled + row.len()) % width;
    }
    Ok(words.rest.len() / width)
}

fn motion(
    words: &mut Words,
    nodes: &[Node],
    layouts: &[Vec<usize>],
    warnings: &mut Vec<String>,
) -> Result<Vec<Channel>, FileError> {
    let promised = words.labelled("Frames")? as usize;
    words.expect("Frame")?;
    let (interval, width) = (words.labelled("Time")?, layouts.iter().map(Vec::len).sum::<usize>());
    if words.rest.is_empty() && promised == 0 || width == 0 || interval <= 0.0 {
        return Err(words.error("the motion needs at least one frame, one channel and a frame time above 0"));
    }
    let frames = count_frames(words, width, promised)?;
    let counts = format!("the header promises {promised} frames, but the file holds {frames}");
    if frames < promised {
        return Err(words.error(format!("{counts}; export or copy it again")));
    }
    warnings.extend((frames > promised).then(|| format!("{counts}; all are played")));
    let mut tracks = vec![(Vec::new(), Vec::new()); nodes.len()];
    for _ in 0..frames {
        for ((node, layout), track) in
            nodes.iter().zip(layouts).zip(&mut tracks).filter(|((_, layout), _)| !layout.is_empty())
        {
            // A position replaces the offset: files that give both give the same for each.
            let (mut translation, mut rotation) = (node.translation, Quat::IDENTITY);
            for &channel in layout {
                match words.number()? {
                    value if channel < 3 => translation[channel] = value,
                    degrees => rotation *= Quat::from_axis_angle(Vec3::AXES[channel - 3], degrees.to_radians()),
                }
            }
            track.0.push(translation.extend(0.0));
            track.1.push(rotation.into());
        }
    }
    let channels = tracks.into_iter().enumerate().flat_map(|(node, (translations, rotations))| {
        [(Property::Translation, translations), (Property::Rotation, rotations)]
            .map(|(what, values)| Channel::sampled(node, what, interval, values))
    });
    Ok(channels.filter(|channel| !channel.values.is_empty()).collect())
}
