//! The C library. `ffi` crosses the boundary, and `checker` passes the work to [`foldcheck::Call`].

mod checker;
#[allow(unsafe_code)]
mod ffi;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
