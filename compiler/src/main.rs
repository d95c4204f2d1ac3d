fn main() -> std::process::ExitCode {
    jobc::cli::main()
}
