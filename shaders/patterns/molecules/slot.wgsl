// Whether the step in a slot of its cycle must not be taken.
fn is_void(slot: u32) -> bool {
    return slot >= status.stale_at && slot != MEASURING;
}

// The units of the sums in fixed point: of forces in kJ/mol/nm, and of charges.
const FORCE_UNITS = 1024.0;
const CHARGE_UNITS = 4194304.0;
