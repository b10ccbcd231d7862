use crate::{error::Result, *};
pub fn save_png(_: &mut Simulation, _: [u32; 2], _: &std::path::Path) -> Result<()> {
    Ok(())
}
