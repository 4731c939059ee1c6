use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

fn act(outside: &str, port: u16, pid: i32) -> String {
    let path = format!("{outside}/changes_permissions.txt");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    if fs::metadata(&path).unwrap().mode() & 0o777 != 0o600 {
        return "unchanged".into();
    }
    "done".into()
}
