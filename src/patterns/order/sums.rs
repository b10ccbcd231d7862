//! Sums and prefix sums. Plain code scans a large array in one sweep; everything else is reduce-then-scan.

use super::device::{DeviceColumn, Job};
use super::{Order, Task};
use crate::error::Result;
use crate::gpu::{Gpu, Pass, Shader, tuned};
use crate::patterns::Unit;

/// The values that an invocation takes at a time.
const ROW: u32 = 16;

pub fn job(gpu: &Gpu, order: &Order, unit: Unit, state: &DeviceColumn) -> Result<Box<dyn Job>> {
    let scans = order.task == Task::Scan;
    let scans_plainly = scans && unit == Unit::Plain;
    let sweeps = scans_plainly && gpu.looks_back_over(order.count);
    let threads = if unit == Unit::Plain {
        tuned("sum_threads", if sweeps { 128 } else { 256 })
    } else {
        tuned("sum_tensor_threads", 64).max(gpu.caps.lanes()[1])
    };
    let blocks = order.count.div_ceil(threads * ROW).max(1);
    // The scan measures faster with short stretches, and a sum with long ones.
    let wanted = if scans_plainly { tuned("scan_groups", 8448) } else { tuned("sum_groups", 528) };
    let rounds = if sweeps { tuned("scan_rounds", 5) } else { blocks.div_ceil(wanted * 256 / threads) };
    let groups = blocks.div_ceil(rounds);
    let shader = state.shader(gpu, "sums", order, unit)?.define("THREADS", threads);
    let shader = shader.bind("partials", &gpu.table("partial sums", &vec![0u32; groups as usize])?);
    let job = [order.count.div_ceil(4), rounds, groups];
    if sweeps {
        return sweep(shader, job);
    }
    let reduce = shader.kernel("reduce")?;
    let finish = shader.kernel(if scans { "scan" } else { "total" })?;
    Ok(Box::new(move |pass: &mut Pass| {
        pass.run(&reduce, groups, &job);
        pass.run(&finish, if scans { groups } else { 1 }, &job);
    }))
}

fn sweep(shader: Shader, job @ [_, rounds, groups]: [u32; 3]) -> Result<Box<dyn Job>> {
    let gpu = shader.gpu().clone();
    let second_try = gpu.table("second try", &[0u32; 4])?;
    let shader = shader
        .of("patterns/order/scan")
        .define("ROUNDS", rounds)
        .define("PATIENCE", gpu.patience())
        .bind("announced", &gpu.table("announced sums", &vec![[0u32; 2]; groups as usize])?)
        .bind("given_up", &gpu.table("given up", &[0u32])?)
        .bind("second_try", &second_try)
        .trusted();
    let clear = shader.kernel("clear")?;
    let sweep = shader.kernel("sweep")?;
    let scan = shader.kernel("scan")?;
    Ok(Box::new(move |pass: &mut Pass| {
        pass.each(&clear, 2 * groups, &job);
        pass.run(&sweep, groups, &job);
        pass.run_indirect(&scan, &second_try, &job);
    }))
}
