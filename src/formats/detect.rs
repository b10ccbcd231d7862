//! Tells a file's format from its name and its first lines.
//!
//! Almost any text can pass for an edge list, so that is the last resort, after the formats that are not read have
//! been recognised and refused by name.

use std::path::Path;

use super::foreign::{self, Foreign};
use super::scan::{self, Fault, Parsed};
use super::topology::Program;
use super::{
    Notes, dimacs, gml, lammps_data, lammps_dump, lenia, life, macrocell, matrix_market, nist, plaintext, rle, xml, xyz,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Rle,
    Plaintext,
    Life,
    Macrocell,
    Lenia,
    LammpsData,
    LammpsDump,
    Xyz,
    Nist,
    MatrixMarket,
    Dimacs,
    GraphMl,
    Gexf,
    Gml,
    Ready,
    EdgeList,
}

/// The lines that a format may take to show itself.
const HEAD_LINES: usize = 1000;
/// The bytes in which a zero marks a file as binary.
const HEAD_BYTES: usize = 8192;

/// A file's name in lower case, without the `.gz` that says nothing about its format.
pub fn file_name(name: &str) -> String {
    let file = Path::new(name).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    file.strip_suffix(".gz").unwrap_or(&file).into()
}

pub fn extension(file: &str) -> &str {
    file.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Refuses what is not text.
pub fn refuse_binary(name: &str, bytes: &[u8], text: &str) -> Parsed<()> {
    let by_name = foreign::by_extension(extension(&file_name(name)));
    if let [0x1f, 0x8b, ..] | [0xfd, b'7', b'z', ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] = bytes {
        return Err(Fault::in_file("this file is compressed twice, or not with gzip: unpack it first"));
    }
    if text.bytes().take(HEAD_BYTES).any(|byte| byte == 0) {
        let binary = || Fault::in_file("this is a binary file, or text in an encoding other than UTF-8");
        return Err(by_name.map_or_else(binary, Foreign::refusal));
    }
    Ok(())
}

/// The program whose topology a file is, if it is one.
pub fn topology(name: &str, text: &str) -> Option<Program> {
    let head = head(text);
    let is_other_xml = ["graphml", "gexf", "vtkfile"].iter().any(|root| xml::has_root(&head, root));
    Program::of(extension(&file_name(name)), &head).filter(|_| !is_other_xml)
}

/// The format to read a file in, or the reason not to read it.
pub fn format(name: &str, bytes: &[u8], text: &str, notes: &mut Notes) -> Parsed<Format> {
    let file = file_name(name);
    let extension = extension(&file);
    let by_name = foreign::by_extension(extension);
    if extension == "png" {
        return Err(Fault::in_file("this is not a PNG picture, despite its name: save it as PNG"));
    }
    if ["npy", "npz"].contains(&extension) {
        return Err(Fault::in_file(
            "this is not a NumPy file, despite its name: save it with `numpy.save` or `numpy.savez`",
        ));
    }
    refuse_binary(name, bytes, text)?;
    let head = head(text);
    if head.is_empty() {
        return Err(Fault::in_file("the file is empty"));
    }

    // These are unmistakable whatever the name: Golly's own collection has RLE in `.lif` files.
    if matrix_market::recognise(&head) {
        return Ok(Format::MatrixMarket);
    } else if xml::has_root(&head, "graphml") {
        return Ok(Format::GraphMl);
    } else if xml::has_root(&head, "gexf") {
        return Ok(Format::Gexf);
    } else if xml::has_root(&head, "vtkfile") {
        return Ok(Format::Ready);
    } else if gml::recognise(&head) {
        return Ok(Format::Gml);
    } else if dimacs::recognise(&head) {
        return Ok(Format::Dimacs);
    } else if lammps_data::recognise(&head) {
        return Ok(Format::LammpsData);
    } else if lammps_dump::recognise(&head) {
        return Ok(Format::LammpsDump);
    } else if let Some(foreign) = foreign::by_structure(&head) {
        return Err(foreign.refusal());
    } else if by_name.is_none() && xyz::recognise(&head) {
        return Ok(Format::Xyz);
    } else if let Some(format) = cellular(&head) {
        return Ok(format);
    }
    match extension {
        "cells" => return Ok(Format::Plaintext),
        "lif" | "life" => return Ok(Format::Life),
        "mc" => return Ok(Format::Macrocell),
        "json" => return Ok(Format::Lenia),
        "xyz" | "extxyz" if !nist::recognise(&head) => return Ok(Format::Xyz),
        "dump" | "lammpstrj" => return Ok(Format::LammpsDump),
        "gr" | "col" | "clq" | "dimacs" => return Ok(Format::Dimacs),
        "graphml" => return Ok(Format::GraphMl),
        "gexf" => return Ok(Format::Gexf),
        "gml" => return Ok(Format::Gml),
        "vti" | "vtu" => return Ok(Format::Ready),
        _ => {}
    }
    if let Some(foreign) = by_name.or_else(|| foreign::by_opening(&head)) {
        return Err(foreign.refusal());
    }
    Ok(match extension {
        "rle" => Format::Rle,
        "mtx" | "mm" => Format::MatrixMarket,
        "data" | "lmp" => Format::LammpsData,
        _ if nist::recognise(&head) => Format::Nist,
        "e" => {
            notes.push("there is no `.v` file beside this one, so nodes without edges are left out".into());
            Format::EdgeList
        }
        _ if file.starts_with("data.") && !super::EXTENSIONS.contains(&extension) => Format::LammpsData,
        _ => Format::EdgeList,
    })
}

/// The format of text that is known to hold cells.
pub fn cell_format(text: &str) -> Parsed<Format> {
    match &head(text)[..] {
        [] => Err(Fault::in_file("there is no pattern: the text is empty")),
        head => Ok(cellular(head).unwrap_or(Format::Rle)),
    }
}

fn head(text: &str) -> Vec<&str> {
    scan::lines(text).take(HEAD_LINES).map(|(_, line)| line).collect()
}

/// Macrocell leaves can pass for runs, and the blocks of Life 1.05 for plaintext, so the order matters.
fn cellular(head: &[&str]) -> Option<Format> {
    if macrocell::recognise(head) {
        Some(Format::Macrocell)
    } else if lenia::recognise(head) {
        Some(Format::Lenia)
    } else if rle::recognise(head) {
        Some(Format::Rle)
    } else if life::recognise(head) {
        Some(Format::Life)
    } else {
        plaintext::recognise(head).then_some(Format::Plaintext)
    }
}
