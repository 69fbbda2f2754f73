fn main() -> std::process::ExitCode {
    stopguard::cli::main()
}
