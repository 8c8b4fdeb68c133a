//! The process's own memory.

/// Gives what has been freed back to the system. Parsing a file takes some forty times its size for a moment, and glibc
/// would keep that for as long as a dashboard or a server stays open.
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is its signature, and any thread may call it at any time.
        #[allow(unsafe_code)]
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
