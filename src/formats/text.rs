//! Lines and words of a text format.

/// A finite number, or what to tell the user.
pub(crate) fn number(word: &str) -> Result<f32, String> {
    let advice = if word.contains(',') { "; write decimals with a point" } else { "" };
    word.parse()
        .ok()
        .filter(|value: &f32| value.is_finite())
        .ok_or_else(|| format!("`{word:.40}` is not a finite number{advice}"))
}

/// As [`number`], but NaN for what programs print when they have no number, such as `-nan(ind)` or `1.#INF`.
pub(crate) fn number_or_nan(word: &str) -> Result<f32, String> {
    let is_nan = || word.parse::<f32>().is_ok() || word.contains(".#") || word.to_lowercase().contains("nan");
    number(word).or_else(|problem| if is_nan() { Ok(f32::NAN) } else { Err(problem) })
}

/// Where a comment starts in a line of numbers. Older Windows programs print NaN as `-1.#IND`.
pub(crate) fn starts_comment(line: &[u8], at: usize) -> bool {
    line[at] == b'#' && (at == 0 || line[at - 1] != b'.')
}

/// The line up to its comment. In a line that `has_names`, `Panel#1` and `Material #25` are names.
pub(crate) fn uncommented(line: &[u8], has_names: bool) -> &[u8] {
    let line = line.trim_ascii();
    let is_apart = |at: usize| line[at - 1].is_ascii_whitespace() && !line.get(at + 1).is_some_and(u8::is_ascii_digit);
    let start = (0..line.len()).find(|&at| starts_comment(line, at) && (!has_names || at == 0 || is_apart(at)));
    line[..start.unwrap_or(line.len())].trim_ascii_end()
}

/// Lines with any ending, numbered from 1.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let lines = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    lines.flat_map(|line| line.split(|&byte| byte == b'\r')).zip(1..)
}

/// The first word of a line, and the rest.
pub(crate) fn split_keyword(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.trim_ascii();
    let (keyword, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    (keyword, rest.trim_ascii_start())
}
