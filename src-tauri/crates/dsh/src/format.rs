//! What the number of a format says about the releases of DSH that write it.

/// They take a lease on each conversation that they hold.
pub fn has_leases(format: u32) -> bool {
    format >= 2
}

pub fn has_pins(format: u32) -> bool {
    format >= 4
}

/// They do not start if the ratings, or a cache in a single file, cannot be read.
pub fn stops_at_broken_tables(format: u32) -> bool {
    format == 0
}

/// Earlier ones list a fork without its title, whatever its cache record says.
pub fn lists_forks_from_the_cache(format: u32) -> bool {
    format >= 4
}

/// Earlier ones count a fork's inherited events in its header.
pub(crate) fn marks_the_seed(format: u32) -> bool {
    format >= 2
}
