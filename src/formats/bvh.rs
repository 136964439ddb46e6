//! Reads BVH motion capture.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};

use super::FileError;
use super::source::Inputs;
use super::text::number;
use crate::animation::{Channel, Clip, Node, Property, Rig};

const MAX_JOINTS: usize = 4096;
const CHANNEL_NAMES: [&str; 6] = ["xposition", "yposition", "zposition", "xrotation", "yrotation", "zrotation"];

struct Words<'a> {
    path: &'a Path,
    words: std::vec::IntoIter<(usize, &'a str)>,
    line: usize,
}

impl<'a> Words<'a> {
    fn error(&self, problem: impl std::fmt::Display) -> FileError {
        FileError::at(self.path, self.line, problem)
    }

    fn next(&mut self) -> Result<&'a str, FileError> {
        let word;
        (self.line, word) = self.words.next().ok_or_else(|| self.error("the file ends too soon; export it again"))?;
        Ok(word)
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
    let text = inputs.text(path)?.replace('{', " { ").replace('}', " } ");
    let split =
        |(line, number)| str::split(line, |c: char| c.is_whitespace() || c == ':').map(move |word| (number, word));
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default()).zip(1..);
    let words: Vec<_> = lines.flat_map(split).filter(|(_, word)| !word.is_empty()).collect();
    let mut words = Words { path, words: words.into_iter(), line: 1 };
    let (nodes, layouts) = hierarchy(&mut words)?;
    let channels = motion(&mut words, &nodes, &layouts)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let joints =
        (0..nodes.len()).filter(|&node| !layouts[node].is_empty()).map(|node| (node, Mat4::IDENTITY)).collect();
    Ok(Rig { nodes, joints, clips: vec![Clip { name, channels }.into()], ..Rig::default() })
}

/// The nodes, and for each its channels as places in `CHANNEL_NAMES`.
fn hierarchy(words: &mut Words) -> Result<(Vec<Node>, Vec<Vec<usize>>), FileError> {
    let (mut nodes, mut layouts, mut open) = (Vec::<Node>::new(), Vec::<Vec<usize>>::new(), Vec::new());
    words.expect("HIERARCHY")?;
    loop {
        match (words.next()?.to_uppercase().as_str(), open.last().copied()) {
            ("ROOT" | "JOINT" | "END", parent) if nodes.len() < MAX_JOINTS => {
                let name: Vec<&str> = std::iter::from_fn(|| words.next().ok().filter(|word| *word != "{")).collect();
                open.push(nodes.len());
                nodes.push(Node::new(&name.join(" "), parent, Vec3::ZERO));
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

fn motion(words: &mut Words, nodes: &[Node], layouts: &[Vec<usize>]) -> Result<Vec<Channel>, FileError> {
    words.expect("Frames")?;
    let frames = words.number()? as usize;
    words.expect("Frame")?;
    words.expect("Time")?;
    let (interval, width) = (words.number()?, layouts.iter().map(Vec::len).sum::<usize>());
    if frames == 0 || width == 0 || interval <= 0.0 {
        return Err(words.error("the motion needs at least one frame, one channel and a frame time above 0"));
    }
    if words.words.len() / width < frames {
        return Err(words
            .error(format!("the header promises {frames} frames, but the file holds {}", words.words.len() / width)));
    }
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
