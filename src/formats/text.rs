//! Words of a text format.

/// A finite number, or what to tell the user.
pub(crate) fn number(word: &str) -> Result<f32, String> {
    let advice = if word.contains(',') { "; write decimals with a point" } else { "" };
    word.parse()
        .ok()
        .filter(|value: &f32| value.is_finite())
        .ok_or_else(|| format!("`{word:.40}` is not a finite number{advice}"))
}
