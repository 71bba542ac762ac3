//! Rounding for inner loops. The methods of `f64` are library calls on baseline x86-64.

/// As `value.floor() as i32`.
#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

/// As `value.ceil() as i32`.
#[inline]
pub(crate) fn ceil(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_add(i32::from(f64::from(whole) < value))
}

/// As [`floor`], but quicker. Clamps `value` to ±2.1e9, and treats NaN as -2.1e9.
#[inline]
pub(crate) fn floor_in_range(value: f64) -> i32 {
    /// In a sum with 1.5 × 2⁵², the nearest whole number is left in the low bits.
    const SHIFT: f64 = 6_755_399_441_055_744.0;
    const LIMIT: f64 = 2.1e9;
    let value = if value > -LIMIT { value } else { -LIMIT };
    let value = if value < LIMIT { value } else { LIMIT };
    let shifted = value + SHIFT;
    shifted.to_bits() as i32 - i32::from(shifted - SHIFT > value)
}

#[inline]
pub(crate) fn ceil_in_range(value: f64) -> i32 {
    -floor_in_range(-value)
}

/// As `value.round() as i64`.
#[inline]
pub(crate) fn round(value: f64) -> i64 {
    (value + 0.5_f64.next_down().copysign(value)) as i64
}

/// The oracle for [`round`]. MinGW's `f64::round` is wrong just under a half.
#[cfg(test)]
pub(crate) fn round_slowly(value: f64) -> f64 {
    if value.fract().abs() >= 0.5 { value.trunc() + value.signum() } else { value.trunc() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn they_equal_the_standard_ones() {
        let halves = (-2001..=2001).map(|halves| f64::from(halves) / 2.0);
        for near in halves.chain([f64::NAN, 3e9, -3e9, 1e300, -1e300]) {
            for value in [near.next_down(), near, near.next_up()] {
                let expected =
                    (value.floor() as i32, value.ceil() as i32, super::round_slowly(value) as i64);
                assert_eq!(
                    (super::floor(value), super::ceil(value), super::round(value)),
                    expected
                );
                if value.abs() < 2e9 {
                    let found = (super::floor_in_range(value), super::ceil_in_range(value));
                    assert_eq!(found, (expected.0, expected.1));
                }
            }
        }
    }
}
