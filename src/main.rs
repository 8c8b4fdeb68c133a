fn main() -> std::process::ExitCode {
    // Git itself does not hash each object that it reads, and doing so slows every search.
    // SAFETY: there is no other thread yet.
    #[allow(unsafe_code)]
    unsafe {
        git2::opts::strict_hash_verification(false);
    }
    magpie_tui::cli::main()
}
