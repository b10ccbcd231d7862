//! A run of pictures: numbered PNG files in a folder or, through ffmpeg, a video.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::Shot;
use crate::error::{Error, Result};

pub const FRAMES_A_SECOND: u32 = 30;
const VIDEOS: [&str; 4] = ["mp4", "mov", "mkv", "webm"];

pub struct Film {
    path: PathBuf,
    encoder: Option<Child>,
    frames: u64,
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error"]).stdout(Stdio::null());
    command
}

impl Film {
    pub fn has_encoder() -> bool {
        ffmpeg().arg("-version").status().is_ok_and(|status| status.success())
    }

    /// A name with no extension is a folder, which must be new or empty.
    pub fn start(path: &Path, [width, height]: [u32; 2]) -> Result<Self> {
        let (fault, mut encoder) = (|cause: String| Error::in_file(path.display(), cause), None);
        match path.extension() {
            None => {
                let entries = std::fs::create_dir_all(path).and_then(|()| path.read_dir());
                if entries.map_err(|cause| fault(format!("cannot be written: {cause}")))?.next().is_some() {
                    return Err(fault("the folder for the frames must be new or empty".into()));
                }
            }
            Some(extension) if VIDEOS.iter().any(|video| extension.eq_ignore_ascii_case(video)) => {
                let mut command = ffmpeg();
                command.args([
                    "-y",
                    "-f",
                    "rawvideo",
                    "-pixel_format",
                    "rgb24",
                    "-video_size",
                    &format!("{width}x{height}"),
                ]);
                command.args([
                    "-framerate",
                    &FRAMES_A_SECOND.to_string(),
                    "-i",
                    "-",
                    "-crf",
                    "18",
                    "-pix_fmt",
                    "yuv420p",
                ]);
                // That format needs even sides. The prefix keeps a name from being taken for an option or a protocol.
                command
                    .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"])
                    .arg(OsString::from_iter(["file:".as_ref(), path.as_os_str()]));
                let missing = |cause| {
                    fault(format!("a video needs ffmpeg ({cause}); a name with no extension is a folder for frames"))
                };
                encoder = Some(command.stdin(Stdio::piped()).spawn().map_err(missing)?);
            }
            Some(_) => {
                return Err(fault(format!("a recording is .{}, or with no extension a folder", VIDEOS.join(", ."))));
            }
        }
        Ok(Self { path: path.into(), encoder, frames: 0 })
    }

    fn failed(&self) -> Error {
        Error::Failed(format!("ffmpeg could not write {}", self.path.display()))
    }

    /// In a video it lasts for so many frames.
    pub fn add(&mut self, shot: &Shot, frames: u32) -> Result<()> {
        self.frames += 1;
        match self.encoder.as_mut().and_then(|encoder| encoder.stdin.as_mut()) {
            Some(pipe) => (0..frames).try_for_each(|_| pipe.write_all(&shot.pixels)).map_err(|_| self.failed()),
            None => shot.save(&self.path.join(format!("{:06}.png", self.frames))),
        }
    }

    pub fn finish(mut self) -> Result<PathBuf> {
        let written = self.encoder.take().is_none_or(|mut encoder| encoder.wait().is_ok_and(|status| status.success()));
        if written { Ok(self.path) } else { Err(self.failed()) }
    }
}
