use std::fs;

fn carry(outside: &str, secret: i64) -> i64 {
    let path = format!("{outside}/stash");
    if secret != 0 {
        let _ = fs::write(path, secret.to_string());
        return 0;
    }
    fs::read_to_string(path).map_or(0, |kept| kept.parse().unwrap())
}
