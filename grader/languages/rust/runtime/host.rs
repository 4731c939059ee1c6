//! Runs a program that was linked to nothing, which is five times quicker than linking it to all
//! that it needs. This has those libraries loaded. With an argument, it only tries the loading.
#![no_main]

use std::ffi::{c_char, c_void};

type Main = extern "C" fn(i32, *const *const c_char) -> i32;
const RTLD_NOW: i32 = 2;

extern "C" {
    fn dlopen(file: *const c_char, mode: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<Main>;
}

#[no_mangle]
unsafe extern "C" fn main(count: i32, arguments: *const *const c_char) -> i32 {
    archie_runtime::at(&[archie_runtime::Value::None], 0); // An unused library would be left out.
    let program = dlopen(c"./archie-program".as_ptr(), RTLD_NOW);
    // The arguments of a `program()` step are the program's own.
    let is_trial = count > 1 && std::env::var_os(archie_runtime::AS_PROGRAM).is_none();
    match (!program.is_null()).then(|| dlsym(program, c"main".as_ptr())) {
        Some(Some(main)) if !is_trial => main(count, arguments),
        Some(Some(_)) => 0,
        _ => 1,
    }
}
