//! A run of pictures: numbered PNG files in a folder or, through ffmpeg, a video.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::Shot;
use crate::error::{Error, Result};

pub const FRAMES_A_SECOND: u32 = 30;
/// Each extension with its codec. Left to itself, ffmpeg takes whichever it was built with, and ignores the quality.
const VIDEOS: [(&str, &str); 4] = [("mp4", H264), ("mov", H264), ("mkv", H264), ("webm", VP9)];
const H264: &str = "-c:v libx264 -crf 18";
const VP9: &str = "-c:v libvpx-vp9 -crf 24 -b:v 0";
/// Players assume BT.709, and ffmpeg would convert by BT.601. The format needs even sides.
const COLOURS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
/// Of ffmpeg's errors, so many lines are passed on.
const SHOWN_LINES: usize = 3;

pub struct Film {
    path: PathBuf,
    encoder: Option<Encoder>,
    frames: u64,
}

struct Encoder {
    process: Child,
    /// A file, since a pipe that nobody reads could fill and stop it.
    errors: File,
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error"]).stdout(Stdio::null());
    command
}

impl Encoder {
    fn start(path: &Path, [width, height]: [u32; 2], codec: &str) -> io::Result<Self> {
        let input =
            format!("-y -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {FRAMES_A_SECOND}");
        let mut command = ffmpeg();
        command.args([&input, "-i -", codec, COLOURS].iter().flat_map(|options| options.split(' ')));
        // The prefix keeps a name from being taken for an option or a protocol.
        command.arg(OsString::from_iter(["file:".as_ref(), path.as_os_str()]));
        let errors = tempfile::tempfile()?;
        Ok(Self { process: command.stdin(Stdio::piped()).stderr(errors.try_clone()?).spawn()?, errors })
    }

    /// Waits for it to end. Unless all was `sent` and it succeeded, fails with what it said.
    fn finish(mut self, path: &Path, sent: bool) -> Result<()> {
        if self.process.wait().is_ok_and(|status| status.success()) && sent {
            return Ok(());
        }
        let mut said = Vec::new();
        _ = self.errors.rewind().and_then(|()| self.errors.read_to_end(&mut said));
        let said =
            Vec::from_iter(String::from_utf8_lossy(&said).lines().take(SHOWN_LINES).map(String::from)).join("; ");
        Err(Error::Failed(format!("ffmpeg could not write {}: {said}", path.display())))
    }
}

impl Film {
    pub fn has_encoder() -> bool {
        ffmpeg().arg("-version").status().is_ok_and(|status| status.success())
    }

    /// A name with no extension is a folder, which must be new or empty.
    pub fn start(path: &Path, size: [u32; 2]) -> Result<Self> {
        let fault = |cause: String| Error::in_file(path.display(), cause);
        let Some(extension) = path.extension() else {
            let entries = std::fs::create_dir_all(path).and_then(|()| path.read_dir());
            if entries.map_err(|cause| fault(format!("cannot be written: {cause}")))?.next().is_some() {
                return Err(fault("the folder for the frames must be new or empty".into()));
            }
            return Ok(Self { path: path.into(), encoder: None, frames: 0 });
        };
        let Some((_, codec)) = VIDEOS.into_iter().find(|(video, _)| extension.eq_ignore_ascii_case(video)) else {
            let known = VIDEOS.map(|(video, _)| video).join(", .");
            return Err(fault(format!("a recording is .{known}, or with no extension a folder")));
        };
        let missing =
            |cause| fault(format!("a video needs ffmpeg ({cause}); a name with no extension is a folder for frames"));
        Ok(Self { path: path.into(), encoder: Some(Encoder::start(path, size, codec).map_err(missing)?), frames: 0 })
    }

    /// In a video it lasts for so many frames.
    pub fn add(&mut self, shot: &Shot, frames: u32) -> Result<()> {
        self.frames += 1;
        let Some(pipe) = self.encoder.as_mut().and_then(|encoder| encoder.process.stdin.as_mut()) else {
            return shot.save(&self.path.join(format!("{:06}.png", self.frames)));
        };
        let sent = (0..frames).try_for_each(|_| pipe.write_all(&shot.pixels)).is_ok();
        self.encoder.take_if(|_| !sent).map_or(Ok(()), |encoder| encoder.finish(&self.path, false))
    }

    pub fn finish(self) -> Result<PathBuf> {
        self.encoder.map_or(Ok(()), |encoder| encoder.finish(&self.path, true))?;
        Ok(self.path)
    }
}
