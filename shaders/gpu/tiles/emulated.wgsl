// Tiles of side 8 in plain code, which needs neither matrices nor f16 of the adapter. Operands are rounded to f16 where
// they are stored, so the results are as accurate as those of tensor cores.
//
// A team is 32 consecutive invocations, whatever the subgroups are. Each owns two adjacent sums in one row, and holds that
// row of a left operand and those two columns of a right one. So a product needs nothing from another invocation.

alias Half = f32;
// The row, as two quads.
alias Left = mat2x4<f32>;
// The first column as two quads, and then the second.
alias Right = mat4x4<f32>;
alias HalfSums = vec2<f32>;
alias Sums = vec2<f32>;

var<private> own_team: u32;
var<private> own_tile_row: u32;
// Which of the row's four pairs of sums.
var<private> own_tile_pair: u32;

fn join_team(thread: Thread) {
    own_team = thread.local / TEAM_LANES;
    own_tile_row = thread.local % TEAM_LANES / 4u;
    own_tile_pair = thread.local % 4u;
}

fn team(lane: Lane) -> u32 {
    return own_team;
}

fn team_lanes(lane: Lane) -> u32 {
    return TEAM_LANES;
}

fn multiply_add(left: Left, right: Right, sums: Sums) -> Sums {
    return sums + vec2(dot(left[0], right[0]), dot(left[0], right[2]))
        + vec2(dot(left[1], right[1]), dot(left[1], right[3]));
}

fn multiply_add_halves(left: Left, right: Right, sums: HalfSums) -> HalfSums {
    return unpack2x16float(pack2x16float(multiply_add(left, right, sums)));
}
