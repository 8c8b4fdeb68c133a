//! The process's own memory. Parsing a file takes some forty times its size for a moment, and glibc would keep that for
//! as long as a dashboard or a server stays open.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::c_int;

    pub const M_TRIM_THRESHOLD: c_int = -1;
    pub const M_MMAP_THRESHOLD: c_int = -3;

    // SAFETY: these are their signatures, and each takes the allocator's own locks.
    #[allow(unsafe_code)]
    unsafe extern "C" {
        pub safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub safe fn malloc_trim(keep: usize) -> c_int;
    }
}

/// Before any thread starts. Left alone, these grow with the largest block so far, and [`trim`] cannot shrink the top of a
/// thread's own heap. One heap for all would do too, but makes work on several cores three times as slow.
pub fn limit_slack() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (threshold, bytes) in [(glibc::M_TRIM_THRESHOLD, 256 << 10), (glibc::M_MMAP_THRESHOLD, 1 << 20)] {
        glibc::mallopt(threshold, bytes);
    }
}

/// Gives what has been freed back to the system.
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::malloc_trim(0);
}
