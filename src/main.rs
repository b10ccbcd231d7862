fn main() -> std::process::ExitCode {
    tensoray::main()
}
