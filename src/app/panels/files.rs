//! The system's file dialogs, each waited for on a thread of its own.

use std::path::PathBuf;

use rfd::{AsyncFileDialog, FileHandle};

use crate::app::worker::{Command, Status, Worker};
use crate::formats::EXTENSIONS;
use crate::render::Camera;

pub fn open(worker: &Worker) {
    let mut dialog = AsyncFileDialog::new();
    // On macOS rfd merges all filters into one list of extensions, in which `*` is no wildcard.
    if !cfg!(target_os = "macos") {
        dialog =
            dialog.add_filter("Scenes and data", &[&["toml"], EXTENSIONS].concat()).add_filter("All files", &["*"]);
    }
    when_chosen(dialog.pick_file(), worker, Command::Open);
}

pub fn save(worker: &Worker, status: &Status, camera: Camera) {
    let name = format!("{}-{}.toml", status.scene.name().replace('/', "-"), status.step);
    let dialog = AsyncFileDialog::new().set_file_name(name).add_filter("Scene that resumes from here", &["toml"]);
    when_chosen(dialog.add_filter("Data", status.loaded.model.formats()).save_file(), worker, move |path| {
        Command::Save(path, camera)
    });
}

fn when_chosen(
    choice: impl Future<Output = Option<FileHandle>> + Send + 'static,
    worker: &Worker,
    command: impl FnOnce(PathBuf) -> Command + Send + 'static,
) {
    let commands = worker.commands().clone();
    std::thread::spawn(move || {
        // A dialog that could not open looks the same as one that was closed.
        let none = || Command::Tell(Ok("No file was chosen".into()));
        _ = commands.send(pollster::block_on(choice).map_or_else(none, |file| command(file.path().into())));
    });
}
