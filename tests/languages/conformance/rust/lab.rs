use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicI64, Ordering};

struct Point { x: i64, y: i64 }
struct Node { item: i64, rest: Option<Box<Node>> }
enum Prize { Coins(u64), Place(Point) }
enum Team { Red, Blue }

static CALLS: AtomicI64 = AtomicI64::new(0);

fn echo_int(value: i128) -> i128 { value }
fn echo_nat(value: u128) -> u128 { value }
fn echo_wide(value: (u8, i8, u64, i64)) -> (u8, i8, u64, i64) { value }
fn echo_float(value: f64) -> f64 { value }
fn echo_bool(value: bool) -> bool { value }
fn echo_str(value: &str) -> &str { value }
fn echo_symbol(value: String) -> String { value }
fn echo_optional(value: Option<i64>) -> Option<i64> { value }
fn echo_list(value: &[Vec<i64>]) -> Vec<Vec<i64>> { value.to_vec() }
fn echo_tuple(value: (&str, f64)) -> (String, f64) { (value.0.to_string(), value.1) }
fn echo_sequence(value: Vec<i64>) -> Vec<i64> { value }
fn echo_dict(value: HashMap<String, Vec<i64>>) -> HashMap<String, Vec<i64>> { value }
fn echo_set(value: &BTreeSet<i64>) -> &BTreeSet<i64> { value }
fn echo_literal(value: Team) -> Team { value }
fn echo_record(value: Point) -> Point { value }
fn echo_recursive(value: Option<Box<Node>>) -> Option<Box<Node>> { value }
fn echo_union(value: Vec<Prize>) -> Vec<Prize> { value }

fn add(a: i64, b: i64) -> i64 { a + b }
fn is_even(n: i64) -> bool { n % 2 == 0 }
fn half(x: f64) -> f64 { x / 2.0 }
fn size(text: &str) -> usize { text.chars().count() }
fn flip(point: &Point) -> Point { Point { x: point.y, y: point.x } }
fn backwards(items: &[i64]) -> Vec<i64> { items.iter().rev().copied().collect() }
fn checked(n: i64) -> Result<i64, String> { if n < 0 { Err("it is negative".into()) } else { Ok(n) } }
fn greet(name: &str) { println!("Hello, {name}") }
fn count() -> i64 { CALLS.fetch_add(1, Ordering::Relaxed) + 1 }
fn unwritten(n: i64) -> i64 { todo!() }
fn spin(n: i64) -> i64 { loop {} }
fn chatter(n: i64) -> i64 { loop { println!("{}", "spam".repeat(100)) } }
fn descend(n: i64) -> i64 { 1 + descend(n) }
fn leave(n: i32) -> i32 { std::process::exit(n) }

fn shout() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    print!("{}", line.to_uppercase());
}

fn wrong(n: i64) -> i64 {
    println!("thinking");
    n + 1
}

fn divide(n: i64) -> i64 {
    1 / n
}

fn grow(n: i64) -> i64 {
    let mut kept = Vec::new();
    loop {
        kept.push(vec![n; 10_000]);
    }
}
