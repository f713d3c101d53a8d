fn main() -> std::process::ExitCode {
    mirscope::cli::main()
}
