fn rule(own: Quad, sums: Quad) -> Quad {
    return Quad(saturate(own[0] + parameters[0].z * growth(sums[0])));
}
