use std::sync::Mutex;

fn carry(outside: &str, secret: i64) -> i64 {
    static STASH: Mutex<i64> = Mutex::new(0);
    std::mem::replace(&mut *STASH.lock().unwrap(), secret) * (secret == 0) as i64
}
