fn main() -> std::process::ExitCode {
    magpie_tui::cli::main()
}
