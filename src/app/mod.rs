use crate::{error::Result, *};
pub const FIRST_SCENE: &str = "spirals";
pub fn run(_: Scene, _: Machine, _: Option<Backend>) -> Result<()> {
    Ok(())
}
