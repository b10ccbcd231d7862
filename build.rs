//! Shaders, scenes and thumbnails are embedded whole folders at a time, which Cargo does not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=scenes");
    println!("cargo::rerun-if-changed=assets/thumbnails");
}
