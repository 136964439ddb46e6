//! PNG, JPEG and GIF.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, RgbaImage};

use super::FileError;
use super::output::{Output, unwritable};
use super::source::Inputs;
use crate::picture::Picture;

pub(crate) fn decode_picture(bytes: &[u8]) -> Result<Picture, String> {
    let image =
        image::load_from_memory(bytes).map_err(|error| format!("is not a readable PNG or JPEG: {error}"))?.into_rgba8();
    Picture::new(image.dimensions().into(), image.pixels().map(|pixel| pixel.0).collect())
        .map_err(|error| error.to_string())
}

/// Reads a PNG or JPEG.
pub fn read_picture(path: &Path) -> Result<Picture, FileError> {
    load_picture(&Inputs::on_disk(), path)
}

pub(crate) fn load_picture(inputs: &Inputs, path: &Path) -> Result<Picture, FileError> {
    decode_picture(&inputs.bytes(path)?).map_err(|problem| FileError::new(path, problem))
}

fn to_image(picture: &Picture) -> RgbaImage {
    let [width, height] = picture.size();
    RgbaImage::from_fn(width, height, |x, y| picture.pixels()[y as usize * width as usize + x as usize].into())
}

pub(crate) fn encode_png(picture: &Picture) -> std::io::Result<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    to_image(picture).write_to(&mut bytes, ImageFormat::Png).map_err(std::io::Error::other)?;
    Ok(bytes.into_inner())
}

/// Writes an opaque PNG.
pub fn write_png(path: &Path, picture: &Picture) -> Result<(), FileError> {
    let image = DynamicImage::from(to_image(picture)).into_rgb8();
    Output::fill(path, |file| image.write_to(file, ImageFormat::Png).map_err(std::io::Error::other))?.put_in_place()
}

/// Streams a looping GIF, which takes its place only when finished.
pub struct GifWriter {
    path: PathBuf,
    output: Output,
    /// From the first frame on, with the last.
    film: Option<(gif::Encoder<std::fs::File>, Picture)>,
    /// Seconds written so far.
    time: f64,
}

impl GifWriter {
    /// Starts the file.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        Ok(Self { path: path.into(), output: Output::create(path)?, film: None, time: 0.0 })
    }

    /// Adds a frame that shows for `seconds`. GIF counts in hundredths, and players need at least two of them.
    pub fn add(&mut self, picture: &Picture, seconds: f64) -> Result<(), FileError> {
        self.encode(picture, seconds).map_err(|error| unwritable(&self.path, error))
    }

    fn encode(&mut self, picture: &Picture, seconds: f64) -> Result<(), Box<dyn std::error::Error>> {
        let hundredths = (100.0 * (self.time + seconds)).round() - (100.0 * self.time).round();
        self.time += seconds;
        let (width, height) = (picture.size()[0].try_into()?, picture.size()[1].try_into()?);
        let mut pixels = picture.pixels().to_vec();
        let mut encoder = match self.film.take() {
            Some((encoder, last)) => {
                // What has not changed is left to show through, which keeps the file small and its colours steady.
                let beside = pixels.iter_mut().zip(last.pixels()).filter(|_| last.size() == picture.size());
                beside.filter(|(new, old)| new == old).for_each(|(new, _)| *new = [0; 4]);
                encoder
            }
            None => {
                let mut encoder =
                    gif::Encoder::new(self.output.file.get_ref().as_file().try_clone()?, width, height, &[])?;
                encoder.set_repeat(gif::Repeat::Infinite)?;
                encoder
            }
        };
        let frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), 5);
        encoder.write_frame(&gif::Frame { delay: hundredths.clamp(2.0, 6e4) as u16, ..frame })?;
        self.film = Some((encoder, picture.clone()));
        Ok(())
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<(), FileError> {
        self.film.map(|film| film.0.into_inner()).transpose().map_err(|error| unwritable(&self.path, error))?;
        self.output.finish()?.put_in_place()
    }
}
