//! A warm server for rustc, whose libraries take a fifth of a small compile to load.
//!
//! It is preloaded into `rustc @ARGUMENTS`, and serves before that program's `main` begins. It runs
//! commands just as `grader/sandbox/server.py` does, which gives the protocol. But for a command of
//! rustc it writes the file ARGUMENTS and forks, and the fork goes on into `main`. Every Rust worker
//! is a command, so no request is without one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStringExt;
use std::{env, process};

const WNOHANG: i32 = 1;

extern "C" {
    fn fork() -> i32;
    fn dup2(from: i32, to: i32) -> i32;
    fn waitpid(pid: i32, status: *mut i32, options: i32) -> i32;
}

#[used]
#[link_section = ".init_array"]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    // These have done their work, and no command is to meet them.
    env::remove_var("LD_PRELOAD");
    env::remove_var("MALLOC_CONF");
    if let Err(error) = serve() {
        eprintln!("{error}");
        process::exit(1)
    }
}

/// It returns `Ok` only in a fork that is to be rustc.
fn serve() -> io::Result<()> {
    let own: Vec<OsString> = env::args_os().collect();
    let (rustc, arguments_file) = (&own[0], own[1].to_string_lossy().replacen('@', "", 1));
    // The copy is closed on return, so no compiler holds a way to ARCHIE.
    let mut control = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    for request in BufReader::new(control.try_clone()?).lines() {
        let command: Vec<OsString> = request?.split(' ').skip(1).map(from_hexadecimal).collect();
        let for_writing = |name| File::options().write(true).open(name);
        let pipes = [File::open("stdin")?, for_writing("stdout")?, for_writing("stderr")?];
        env::set_current_dir("work")?;
        let child = match as_lines(&command[1..]) {
            Some(lines) if command[0] == *rustc => {
                fs::write(&arguments_file, lines)?;
                match fork_with(pipes)? {
                    Some(child) => child,
                    None => return Ok(()),
                }
            }
            _ => spawn(&command, pipes)?,
        };
        env::set_current_dir("..")?;
        control.write_all(b"started\n")?;
        let status = wait_for(child)?;
        control.write_all(format!("ended {status} {}\n", has_living_children() as u8).as_bytes())?;
    }
    process::exit(0)
}

fn from_hexadecimal(word: &str) -> OsString {
    let byte_at = |start| u8::from_str_radix(&word[start..start + 2], 16).unwrap();
    OsString::from_vec((0..word.len()).step_by(2).map(byte_at).collect())
}

/// The arguments as rustc reads them from a file, if they can be written so.
fn as_lines(arguments: &[OsString]) -> Option<String> {
    let texts = arguments.iter().map(|each| each.to_str().filter(|t| !t.contains(['\n', '\r'])));
    texts.map(|text| Some(format!("{}\n", text?))).collect()
}

/// The child's id, or None in the child.
fn fork_with(pipes: [File; 3]) -> io::Result<Option<i32>> {
    match unsafe { fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            for (number, pipe) in (0..).zip(pipes) {
                unsafe { dup2(pipe.as_raw_fd(), number) };
            }
            Ok(None)
        }
        child => Ok(Some(child)),
    }
}

fn spawn(command: &[OsString], [input, output, errors]: [File; 3]) -> io::Result<i32> {
    let mut spawning = process::Command::new(&command[0]);
    match spawning.args(&command[1..]).stdin(input).stdout(output).stderr(errors).spawn() {
        Ok(child) => Ok(child.id() as i32),
        Err(error) => {
            let name = command[0].to_string_lossy();
            Err(io::Error::other(format!("{name} is missing or may not be run: {error}")))
        }
    }
}

/// Its raw status. Orphans that end meanwhile are reaped.
fn wait_for(child: i32) -> io::Result<i32> {
    let mut status = 0;
    loop {
        match unsafe { waitpid(-1, &mut status, 0) } {
            -1 => return Err(io::Error::last_os_error()),
            ended if ended == child => return Ok(status),
            _ => {}
        }
    }
}

fn has_living_children() -> bool {
    loop {
        match unsafe { waitpid(-1, &mut 0, WNOHANG) } {
            -1 => return false,
            0 => return true,
            _ => {}
        }
    }
}
