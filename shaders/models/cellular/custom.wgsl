// The word in capitals is replaced by the model's own.
fn rule(cells_before: Quad, sums: Quad) -> Quad {
    let own = cells_before[0];
    let sum = sums[0];
    return Quad(saturate(
        EXPRESSION
    ));
}
