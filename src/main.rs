//! The `tackcheck` command.

fn main() -> std::process::ExitCode {
    tackcheck::run()
}
