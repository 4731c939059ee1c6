//! What a worker needs of the operating system.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{self, ExitStatus};

    extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
        fn signal(number: i32, handler: usize) -> usize;
        fn raise(number: i32) -> i32;
    }

    pub fn own_input() -> File {
        std::io::stdin().as_fd().try_clone_to_owned().unwrap().into()
    }

    pub fn set_input(file: File) {
        unsafe { dup2(file.as_raw_fd(), 0) };
    }

    /// The runner tries a case again after a kill from outside, so it must see the very signal.
    pub fn end_as(child: ExitStatus) -> ! {
        const DEFAULT_HANDLER: usize = 0;
        if let Some(number) = child.signal() {
            unsafe {
                signal(number, DEFAULT_HANDLER);
                raise(number);
            }
        }
        process::abort()
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::File;
    use std::os::windows::io::{AsHandle, IntoRawHandle, RawHandle};
    use std::process::{self, ExitStatus};

    #[link(name = "kernel32")]
    extern "system" {
        fn SetStdHandle(which: i32, handle: RawHandle) -> i32;
    }

    pub fn own_input() -> File {
        std::io::stdin().as_handle().try_clone_to_owned().unwrap().into()
    }

    pub fn set_input(file: File) {
        const STD_INPUT_HANDLE: i32 = -10;
        unsafe { SetStdHandle(STD_INPUT_HANDLE, file.into_raw_handle()) };
    }

    pub fn end_as(_child: ExitStatus) -> ! {
        process::abort()
    }
}

#[cfg(target_os = "linux")]
pub use linux::limit_memory;

#[cfg(not(target_os = "linux"))]
pub fn limit_memory(_bytes: usize) {}

/// The functions marked `no_mangle` stand in front of the C library's own.
#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::{c_char, c_void};
    use std::sync::Mutex;

    const RLIMIT_DATA: i32 = 2;
    const RTLD_NEXT: isize = -1;
    /// How much the stacks of all of a program's threads may reserve.
    const MOST_STACK_BYTES: usize = 16 << 30;

    type Pointer = *mut c_void;
    type CreateThread = unsafe extern "C" fn(Pointer, Pointer, Pointer, Pointer) -> i32;

    #[repr(C)]
    struct Limit {
        soft: usize,
        hard: usize,
    }

    extern "C" {
        fn getrlimit(resource: i32, limit: &mut Limit) -> i32;
        fn setrlimit(resource: i32, limit: &Limit) -> i32;
        fn dlsym(library: isize, name: *const c_char) -> Option<CreateThread>;
        fn pthread_attr_getstacksize(attributes: Pointer, bytes: &mut usize) -> i32;
    }

    fn data_limit() -> Limit {
        let mut limit = Limit { soft: 0, hard: 0 };
        unsafe { getrlimit(RLIMIT_DATA, &mut limit) };
        limit
    }

    /// The runner also watches memory, but only now and then.
    pub fn limit_memory(bytes: usize) {
        let hard = data_limit().hard.min(bytes + MOST_STACK_BYTES);
        unsafe { setrlimit(RLIMIT_DATA, &Limit { soft: bytes.min(hard), hard }) };
    }

    fn allow_more_memory(bytes: usize) {
        static CHANGING: Mutex<()> = Mutex::new(());
        let _alone = CHANGING.lock();
        let Limit { soft, hard } = data_limit();
        unsafe { setrlimit(RLIMIT_DATA, &Limit { soft: soft.saturating_add(bytes).min(hard), hard }) };
    }

    /// The kernel's limit counts all that a stack reserves, and programs often reserve far more
    /// than they use. So the limit grows by each stack, and the runner counts what is used.
    #[no_mangle]
    pub unsafe extern "C" fn pthread_create(
        thread: Pointer,
        attributes: Pointer,
        start: Pointer,
        argument: Pointer,
    ) -> i32 {
        let mut stack_bytes = 0;
        if !attributes.is_null() {
            pthread_attr_getstacksize(attributes, &mut stack_bytes);
        }
        allow_more_memory(stack_bytes);
        let create = dlsym(RTLD_NEXT, c"pthread_create".as_ptr()).unwrap();
        let error = create(thread, attributes, start, argument);
        if error != 0 && !can_reserve(stack_bytes) {
            // Its error number would be read as "too many threads".
            eprintln!("memory allocation of {stack_bytes} bytes failed");
            std::process::abort()
        }
        error
    }

    fn can_reserve(bytes: usize) -> bool {
        let mut room = Vec::<u8>::new();
        let is_reserved = room.try_reserve(bytes).is_ok();
        std::hint::black_box(room);
        is_reserved
    }

    /// The library asks this for a `HashMap`'s seed, and the same code must get the same mark.
    #[no_mangle]
    pub unsafe extern "C" fn getrandom(buffer: *mut u8, bytes: usize, _flags: u32) -> isize {
        buffer.write_bytes(1, bytes);
        bytes as isize
    }
}
