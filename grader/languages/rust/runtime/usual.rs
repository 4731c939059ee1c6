//! Conversions of the types that starters use. rustc finds these copies, and makes none of its own.

use crate::convert::{result, Take};
use std::hint::black_box;

macro_rules! compile_conversions {
    ($($kind:ty),*) => {$(
        black_box(result::<$kind> as fn(_) -> _);
        black_box(result::<Option<$kind>> as fn(_) -> _);
        black_box(result::<Vec<$kind>> as fn(_) -> _);
        black_box(<&[$kind]>::take as fn(_) -> _);
        black_box(<&mut Vec<$kind>>::take as fn(_) -> _);
        black_box(<Vec<$kind>>::take as fn(_) -> _);
    )*};
}

/// Nothing calls it.
pub fn usual_conversions() {
    compile_conversions!(bool, i32, i64, u32, u64, usize, f64, String);
}
