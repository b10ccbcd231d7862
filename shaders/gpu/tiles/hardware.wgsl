// Tiles as the adapter's cooperative matrices. A team is a subgroup.

alias Half = f16;
alias Left = coop_mat{{ TILE }}x{{ TILE }}<f16, A>;
alias Right = coop_mat{{ TILE }}x{{ TILE }}<f16, B>;
alias HalfSums = coop_mat{{ TILE }}x{{ TILE }}<f16, C>;
alias Sums = coop_mat{{ TILE }}x{{ TILE }}<f32, C>;

fn join_team(thread: Thread) {}

// Which of its workgroup's teams this invocation is in.
fn team(lane: Lane) -> u32 {
    return lane.subgroup;
}

fn team_lanes(lane: Lane) -> u32 {
    return lanes(lane);
}

fn multiply_add(left: Left, right: Right, sums: Sums) -> Sums {
    return coopMultiplyAdd(left, right, sums);
}

fn multiply_add_halves(left: Left, right: Right, sums: HalfSums) -> HalfSums {
    return coopMultiplyAdd(left, right, sums);
}
