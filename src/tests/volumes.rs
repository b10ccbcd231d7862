//! Lattices with depth, and Lenia with several kernels.

use std::f64::consts::TAU;

use glam::Vec2;

use super::written::{after, agrees, values, written};
use super::{fixture, observed, on_cpu, refusal, scene};
use crate::gpu::Tracer;
use crate::models::Touch;

const LOPSIDED: &str = "
model.dt = 0.05
model.kernels.blur = { radius = 2, weight = 'exp(-((i - 1)^2 + j^2 + (k + 1)^2)/4)', normalise = true }
model.rates.u = 'laplacian(u) + blur(u*u) - u[1, -1, 2] + ddz(u) + z/depth'
start.fields.u = 'noise()'";

#[test]
fn every_backend_agrees_at_each_boundary() {
    let file = written("equations", LOPSIDED);
    agrees(None, &file, &["world.size=[35,9,5]"], "fields.u.rms");
    for boundary in ["world.boundary=clamp", "world.boundary=open"] {
        agrees(Some(Tracer::Query), &file, &["world.size=[9,7,3]", boundary], "fields.u.rms");
    }
}

#[test]
fn a_mode_of_the_heat_equation_decays_along_all_three_axes() {
    let file = written(
        "equations",
        "model.dt = 0.1
        model.rates.u = 'laplacian(u)'
        world.size = [6, 8, 10]
        start.fields.u = 'sin(2*pi*(x/width + y/height + z/depth))'",
    );
    let eigenvalue: f64 = [6.0, 8.0, 10.0].map(|side| 2.0 * (TAU / side).cos() - 2.0).iter().sum();
    let expected = (1.0 + 0.1 * eigenvalue).powi(10) / 2f64.sqrt();
    assert!((observed(&mut after(10, &file, &[]), "fields.u.rms") / expected - 1.0).abs() < 3e-6);
}

#[test]
fn the_brush_paints_the_slice_and_numpy_keeps_the_layers() {
    let file = written("equations", "model.updates.u = 'u[0, 0, 1]'\nworld.size = [2, 1, 4]");
    let mut run = after(0, &file, &[]);
    let place = Vec2::new(1.5, 0.5);
    run.touch(&Touch::Paint { from: place, to: place, radius: 0.5, slice: 0.6, field: 0, value: 7.0 }).unwrap();
    assert_eq!(values(&mut run), [0.0, 0.0, 0.0, 0.0, 0.0, 7.0, 0.0, 0.0]);
    let arrays = file.path.replace("s.toml", "end.npz");
    run.save(arrays.as_ref()).unwrap();
    let mut again = after(1, &file, &[&format!("start.file={arrays}")]);
    assert_eq!(values(&mut again), [0.0, 0.0, 0.0, 7.0, 0.0, 0.0, 0.0, 0.0]);
}

/// In a uniform world every sum is its channel's value, so each growth can be worked out by hand.
#[test]
fn each_kernel_reads_one_channel_and_feeds_another() {
    let kernel = |more: &str| format!(r#"{{"R": 3, "T": 10, "b": "1", "gn": 2, "s": 0.1, {more}}}"#);
    let kernels =
        [r#""m": 0.2, "c": [0, 0]"#, r#""m": 0.5, "c": [1, 0], "h": 3"#, r#""m": 0.3, "c": [0, 1]"#].map(kernel);
    // The states 51 and 102 stand for 0.2 and 0.4.
    let cells = r#"["2qC$2qC%2qC$2qC!", "2sF$2sF%2sF$2sF!"]"#;
    let file = fixture("pair.json", &format!(r#"{{"params": [{}], "cells": {cells}}}"#, kernels.join(",")));
    let mut run = on_cpu(&scene(&file.path, &["world.size=[2,2,2]"]));
    run.run(1).unwrap();
    let off_by_one_width = 2.0 * f32::exp(-0.5) - 1.0;
    let expected = [0.2 + 0.1 * (1.0 + 3.0 * off_by_one_width) / 4.0, 0.4 + 0.1 * off_by_one_width];
    for (channel, expected) in values(&mut run).chunks(8).zip(expected) {
        assert!(channel.iter().all(|value| (value - expected).abs() < 1e-6), "{channel:?}, not {expected}");
    }
    assert!(refusal(&file.path, &["world.size=[2,1,2]"]).contains("spans 2×2×2"));
}
