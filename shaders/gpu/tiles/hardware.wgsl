// Tiles as the adapter's cooperative matrices. A team is a subgroup.
//
// The assembler writes both multiply-adds as the built-in function. Behind a function of ours, NVIDIA's driver makes
// them up to 20% slower.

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
