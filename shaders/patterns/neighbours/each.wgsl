// A search in which each particle looks for itself. The including shader defines `look_from(image)`.
@compute @workgroup_size(THREADS)
fn search(thread: Thread) {
    let particle = thread_index(thread, THREADS);
    if particle >= world.count || status.halted > 0u {
        return;
    }
    begin_list(particle);
    for (var again = true; again; again = widen()) {
        let extent = extent_of(reach + world.largest_radius);
        var image = vec3(0.0);
        for (var more = true; more; more = any(image != vec3(0.0))) {
            look_from(image);
            image = next_image(image, anchor - extent, anchor + extent);
        }
    }
    end_list();
}
