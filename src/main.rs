//! The `tackcheck` command.

/// An audit makes many small allocations on several threads, where the system's allocator is slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tackcheck::run()
}
