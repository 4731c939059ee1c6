fn read() -> i64 {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    line.trim().parse().unwrap()
}

fn main() {
    let total = read() + read();
    println!("{total}");
    if total == 0 {
        std::process::exit(3);
    }
}
